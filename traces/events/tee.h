#pragma once

#include <vector>

#include "traces/events/event.h"

namespace attnsim::trace {

/// Gives each event to several sinks.
class Tee final : public EventSink {
 public:
  /// Null sinks are ignored.
  Tee(std::initializer_list<EventSink*> sinks) : sinks_(sinks) { std::erase(sinks_, nullptr); }

  void record(const Event& event) override {
    for (EventSink* sink : sinks_) sink->record(event);
  }
  /// This tee, or null if it has no sinks, so that a run builds no events.
  EventSink* if_needed() { return sinks_.empty() ? nullptr : this; }

 private:
  std::vector<EventSink*> sinks_;
};

}  // namespace attnsim::trace
