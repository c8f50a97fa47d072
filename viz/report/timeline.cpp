#include "viz/report/timeline.h"

#include <nlohmann/json.hpp>

#include "traces/events/text.h"

namespace attnsim::viz {
namespace {

using Json = nlohmann::ordered_json;
using trace::EventKind;

constexpr std::size_t kMostLanes = 1U << 14U;
constexpr std::size_t kMostStates = 1U << 17U;
constexpr std::size_t kMostOpenZones = 64;
constexpr std::size_t kMostSuppliers = 16;
constexpr std::size_t kExactTail = 200;
/// A buffer's level is kept in sixteenths of a page, since a summary holds a mean.
constexpr std::int64_t kLevelScale = 16;

Track::Spans mean_level(const Track::Spans& spans) {
  Cycle cycles = 0;
  double area = 0;
  for (const Track::Span& span : spans) {
    cycles += span.cycles;
    area += static_cast<double>(span.cycles) * span.value;
  }
  return {{cycles, static_cast<std::uint32_t>(std::lround(area / static_cast<double>(cycles)))}};
}

template <typename Map>
typename Map::mapped_type* lane_of(Map& lanes, std::uint32_t id) {
  if (id == trace::kNone || (lanes.size() == kMostLanes && !lanes.contains(id))) return nullptr;
  return &lanes[id];
}

}  // namespace

std::uint32_t Timeline::number_of(const State& state) {
  const std::array<std::uint32_t, 3> key = {state.activity, state.subject, state.site};
  if (const auto known = numbers_.find(key); known != numbers_.end()) return known->second;
  if (states_.size() == kMostStates) return state.activity;
  states_.push_back(state);
  return numbers_[key] = kActivities + states_.size() - 1;
}

std::uint32_t Timeline::number_of_wait(const trace::Event& event) {
  return number_of(
      {static_cast<std::uint8_t>(std::min(kFirstWait + event.detail, kActivities - 1)), event.object, event.site});
}

void Timeline::change(Lane& lane, Cycle cycle, std::uint32_t value) {
  spans_ += lane.track.extend(cycle, lane.value);
  lane.value = value;
}

void Timeline::catch_up(ActorLanes& actor, Cycle cycle) {
  spans_ += actor.activity.track.extend(std::min(actor.work_end, cycle), actor.work);
  change(actor.activity, cycle, actor.activity.value);
}

void Timeline::record_actor(ActorLanes& actor, const trace::Event& event) {
  const auto become = [&](std::uint32_t value) {
    catch_up(actor, now_);
    actor.activity.value = value;
  };
  if (event.site != trace::kNone) actor.last_site = event.site;
  switch (event.kind) {
    case EventKind::kStart:
    case EventKind::kWaitEnd: become(kRunning); break;
    case EventKind::kFinish: become(kIdle); break;
    case EventKind::kWaitBegin: become(number_of_wait(event)); break;
    case EventKind::kWork:
      catch_up(actor, now_);
      actor.work = number_of({kWorking, event.other, event.site});
      actor.work_end = now_ + std::max<std::int64_t>(event.amount, 0);
      break;
    case EventKind::kZoneBegin:
      if (actor.open_zones.size() < kMostOpenZones) actor.open_zones.push_back(actor.zone.value);
      change(actor.zone, now_, number_of({kWorking, event.other, event.site}));
      break;
    case EventKind::kZoneEnd:
      if (actor.open_zones.empty()) break;
      change(actor.zone, now_, actor.open_zones.back());
      actor.open_zones.pop_back();
      break;
    case EventKind::kStuck:
      become(number_of_wait(event));
      actor.stuck = true;
      break;
    case EventKind::kSupplier:
      if (actor.suppliers.size() < kMostSuppliers) actor.suppliers.emplace_back(event.other);
      break;
    default: break;
  }
}

void Timeline::record(const trace::Event& event) {
  ++events_;
  now_ = std::max(now_, event.cycle);
  if (event.kind == EventKind::kPush || event.kind == EventKind::kPop) {
    if (Lane* buffer = lane_of(buffers_, event.object))
      change(*buffer, now_, std::clamp<std::int64_t>(event.value, 0, 1 << 24) * kLevelScale);
  }
  if (ActorLanes* actor = lane_of(actors_, event.actor)) record_actor(*actor, event);
  if (spans_ > most_spans_) coarsen();
}

void Timeline::coarsen() {
  const auto by_activity = [&](const Track::Spans& spans) {
    Track::Spans sums(kActivities);
    for (const Track::Span& span : spans) {
      const std::uint32_t activity = span.value < kActivities ? span.value : states_[span.value - kActivities].activity;
      sums[activity] = {sums[activity].cycles + span.cycles, activity};
    }
    return sums;
  };
  const std::size_t kept = std::min(kExactTail, most_spans_ / 4 / (2 * actors_.size() + buffers_.size()));
  for (resolution_ = std::max<Cycle>(resolution_, 2);; resolution_ *= 2) {
    spans_ = 0;
    const auto coarsen_lane = [&](Lane& lane, const Track::Summarise& summarise) {
      lane.track.coarsen(resolution_, kept, summarise);
      spans_ += lane.track.spans().size();
    };
    for (auto& entry : actors_) {
      coarsen_lane(entry.second.activity, by_activity);
      coarsen_lane(entry.second.zone, by_activity);
    }
    for (auto& entry : buffers_) coarsen_lane(entry.second, mean_level);
    if (spans_ <= most_spans_ / 2 || resolution_ > now_ / 2) break;
  }
  most_spans_ = std::max(most_spans_, spans_ + spans_ / 2);
}

Json Timeline::states_json(const trace::Catalog& catalog) const {
  const auto name_of_activity = [](std::uint8_t activity) {
    constexpr std::array<std::string_view, kFirstWait> kNames = {"idle", "running", "working"};
    return activity < kFirstWait ? kNames[activity] : name_of(static_cast<trace::WaitKind>(activity - kFirstWait));
  };
  Json states = Json::array();
  for (std::uint8_t activity = 0; activity < kActivities; ++activity)
    states.push_back({{"activity", name_of_activity(activity)}});
  for (const State& state : states_) {
    Json& json = states.emplace_back(Json{{"activity", name_of_activity(state.activity)}});
    if (state.subject != trace::kNone)
      json["subject"] =
          state.activity == kWorking ? catalog.label(state.subject) : describe(catalog.object(state.subject));
    if (state.site != trace::kNone) json["site"] = state.site;
  }
  return states;
}

Json Timeline::finish(const trace::Catalog& catalog, Cycle end) {
  end = std::max(end, now_);
  std::map<std::string, Json> sites;
  const auto note_site = [&](trace::SiteId id) {
    if (id == trace::kNone || sites.contains(std::to_string(id))) return;
    const trace::Site site = catalog.site(id);
    sites[std::to_string(id)] = {{"source", site.source}, {"text", site.text}};
  };
  for (const State& state : states_) note_site(state.site);

  Json actors = Json::array();
  for (auto& [id, lanes] : actors_) {
    catch_up(lanes, end);
    const trace::Actor actor = catalog.actor(id);
    Json& json = actors.emplace_back(Json{{"id", id},
                                          {"core", actor.core},
                                          {"name", actor.name},
                                          {"spans", lanes.activity.track.encoded()},
                                          {"last_state", lanes.activity.value},
                                          {"last_site", lanes.last_site}});
    note_site(lanes.last_site);
    if (lanes.stuck) json["suppliers"] = lanes.suppliers;
    if (lanes.zone.track.end() == 0 && lanes.zone.value == 0) continue;
    change(lanes.zone, end, 0);
    json["zones"] = lanes.zone.track.encoded();
  }
  Json buffers = Json::array();
  for (auto& [id, lane] : buffers_) {
    const std::uint32_t last = lane.value;
    change(lane, end, 0);
    const trace::Object object = catalog.object(id);
    buffers.push_back({{"core", object.core},
                       {"name", object.name},
                       {"capacity", object.capacity},
                       {"spans", lane.track.encoded()},
                       {"last_level", last}});
  }
  return {{"end", end},
          {"events", events_},
          {"resolution", resolution_},
          {"level_scale", kLevelScale},
          {"states", states_json(catalog)},
          {"sites", sites},
          {"actors", actors},
          {"buffers", buffers}};
}

}  // namespace attnsim::viz
