// A catalog and a list of events that a test writes by hand, in place of a simulated chip.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "traces/events/catalog.h"
#include "traces/hang/hang.h"

namespace attnsim::trace {

class ScriptedRun final : public Catalog, public EventSink {
 public:
  ActorId add_actor(std::string core, std::string name, ActorKind kind = ActorKind::kProcessor) {
    return append(actors_, {kind, std::move(core), std::move(name)});
  }
  ObjectId add_buffer(std::string core, std::string name, std::int64_t pages) {
    return append(objects_, {ObjectKind::kBuffer, std::move(core), std::move(name), pages});
  }
  ObjectId add_object(std::string core, std::string name, ObjectKind kind = ObjectKind::kWord) {
    return append(objects_, {kind, std::move(core), std::move(name)});
  }
  SiteId add_site(std::string source, std::string text = "") {
    return append(sites_, {std::move(source), std::move(text)});
  }
  LabelId add_label(std::string text) { return append(labels_, std::move(text)); }

  Actor actor(ActorId id) const override { return actors_.at(id); }
  Object object(ObjectId id) const override { return objects_.at(id); }
  Site site(SiteId id) const override { return sites_.at(id); }
  std::string label(LabelId id) const override { return labels_.at(id); }

  void record(const Event& event) override { events.push_back(event); }

  /// Adds the event ten cycles after the one before.
  void then(Event event) {
    event.cycle = 10 * (events.size() + 1);
    record(event);
  }
  void finish(ActorId actor) { then({.kind = EventKind::kFinish, .actor = actor}); }
  void push(ActorId actor, const std::string& source, ObjectId buffer, std::int64_t pages, std::int64_t level) {
    then({0, EventKind::kPush, 0, actor, add_site(source), buffer, kNone, pages, level});
  }
  void pop(ActorId actor, const std::string& source, ObjectId buffer, std::int64_t pages, std::int64_t level) {
    then({0, EventKind::kPop, 0, actor, add_site(source), buffer, kNone, pages, level});
  }
  void signal(ActorId actor, const std::string& source, ObjectId word, SignalKind kind, std::int64_t amount,
              std::int64_t value) {
    then({0, EventKind::kSignal, static_cast<std::uint8_t>(kind), actor, add_site(source), word, kNone, amount, value});
  }
  /// Begins a wait that never ends.
  void stick(ActorId actor, const std::string& source, WaitKind kind, ObjectId object, std::int64_t wanted,
             std::int64_t present, const std::vector<ActorId>& suppliers) {
    Event wait{0,
               EventKind::kWaitBegin,
               static_cast<std::uint8_t>(kind),
               actor,
               add_site(source, "  wait();"),
               object,
               kNone,
               wanted,
               present};
    then(wait);
    wait.kind = EventKind::kStuck;
    ending_.push_back(wait);
    for (const ActorId supplier : suppliers)
      ending_.push_back({.kind = EventKind::kSupplier, .actor = actor, .other = supplier});
  }

  /// The events, and then the kStuck and kSupplier events that end the run.
  void play(EventSink& sink) const {
    for (const Event& event : events) sink.record(event);
    for (Event event : ending_) {
      event.cycle = events.back().cycle + 10;
      sink.record(event);
    }
  }
  HangReport explain() const {
    HangAnalyzer analyzer;
    play(analyzer);
    return analyzer.explain(*this);
  }

  std::vector<Event> events;

 private:
  template <typename Entry>
  static std::uint32_t append(std::vector<Entry>& entries, Entry entry) {
    entries.push_back(std::move(entry));
    return entries.size() - 1;
  }

  std::vector<Actor> actors_;
  std::vector<Object> objects_;
  std::vector<Site> sites_;
  std::vector<std::string> labels_;
  std::vector<Event> ending_;
};

}  // namespace attnsim::trace
