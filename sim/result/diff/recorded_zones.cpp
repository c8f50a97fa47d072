#include "sim/result/diff/recorded_zones.h"

namespace attnsim {
namespace {

class ZoneCollector final : public trace::EventSink {
 public:
  explicit ZoneCollector(const trace::Catalog& catalog) : catalog_(catalog) {}

  void record(const trace::Event& event) override {
    if (zones.size() == kMaxZones) return;
    if (event.kind == trace::EventKind::kZoneBegin && open_.size() < kMaxZones) open_.emplace(event.actor, event);
    if (event.kind != trace::EventKind::kZoneEnd || !open_.contains(event.actor)) return;
    const auto innermost = std::prev(open_.upper_bound(event.actor));
    const trace::Event& begin = innermost->second;
    zones.push_back({catalog_.label(begin.other), catalog_.actor(event.actor), begin.cycle, event.cycle});
    open_.erase(innermost);
  }

  std::vector<Zone> zones;

 private:
  const trace::Catalog& catalog_;
  std::multimap<trace::ActorId, trace::Event> open_;
};

}  // namespace

std::vector<Zone> recorded_zones(const trace::TraceReader& trace) {
  ZoneCollector collector(trace);
  trace.play(collector);
  return std::move(collector.zones);
}

}  // namespace attnsim
