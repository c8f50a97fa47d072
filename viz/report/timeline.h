// Gathers, from a run's events, what the report draws of it.
#pragma once

#include <array>
#include <map>
#include <nlohmann/json_fwd.hpp>

#include "traces/events/catalog.h"
#include "viz/report/track.h"

namespace attnsim::viz {

/// The tracks of a run's actors and buffers, in bounded memory. Past `most_spans`, short spans are summed by activity,
/// so that totals stay exact. The last spans of each track, which a hang needs, stay as they are.
class Timeline final : public trace::EventSink {
 public:
  explicit Timeline(std::size_t most_spans = 1'500'000) : most_spans_(most_spans) {}

  void record(const trace::Event& event) override;
  /// The timeline as viz/page/data.d.ts describes it. Call it after the last event.
  nlohmann::ordered_json finish(const trace::Catalog& catalog, Cycle end);

 private:
  /// From kFirstWait on there is one activity for each trace::WaitKind, in that order.
  enum Activity : std::uint8_t { kIdle, kRunning, kWorking, kFirstWait, kActivities = kFirstWait + 9 };

  struct State {
    std::uint8_t activity = kIdle;
    std::uint32_t subject = trace::kNone;  ///< The label of the work, or the object waited for.
    trace::SiteId site = trace::kNone;
  };
  struct Lane {
    Track track;
    std::uint32_t value = 0;  ///< The lane's value since the end of `track`.
  };
  struct ActorLanes {
    Lane activity;
    Cycle work_end = 0;
    std::uint32_t work = 0;
    Lane zone;
    std::vector<std::uint32_t> open_zones;
    trace::SiteId last_site = trace::kNone;
    bool stuck = false;
    std::vector<trace::ActorId> suppliers;
  };

  std::uint32_t number_of(const State& state);
  std::uint32_t number_of_wait(const trace::Event& event);
  void change(Lane& lane, Cycle cycle, std::uint32_t value);
  void catch_up(ActorLanes& actor, Cycle cycle);
  void record_actor(ActorLanes& actor, const trace::Event& event);
  void coarsen();
  nlohmann::ordered_json states_json(const trace::Catalog& catalog) const;

  std::size_t most_spans_;
  std::size_t spans_ = 0;
  std::uint64_t events_ = 0;
  Cycle resolution_ = 1;
  Cycle now_ = 0;
  /// The states that have a subject. Their numbers start at kActivities; a lower number is a bare activity.
  std::vector<State> states_;
  std::map<std::array<std::uint32_t, 3>, std::uint32_t> numbers_;
  std::map<trace::ActorId, ActorLanes> actors_;
  std::map<trace::ObjectId, Lane> buffers_;
};

}  // namespace attnsim::viz
