// A fingerprint of a run: equal runs give equal hashes on every host.
#pragma once

#include <memory>

#include "traces/events/event.h"

namespace attnsim::trace {

class EventHash final : public EventSink {
 public:
  EventHash();
  ~EventHash() override;

  void record(const Event& event) override;
  /// The hash of the events so far; more may follow.
  std::uint64_t value() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace attnsim::trace
