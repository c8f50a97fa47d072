// The numbers that events use for a GPU's warp groups, barriers, memories and source lines, and the names behind them.
#pragma once

#include <string>
#include <vector>

#include "models/gpu/tile/api/types.h"
#include "traces/events/catalog.h"

namespace attnsim::gpu {

struct Program;

/// Where a CTA runs. Slots are reused, so a run has few distinct places however large its grid.
struct Place {
  std::uint32_t launch = 0;
  std::uint32_t sm = 0;
  std::uint32_t slot = 0;
};

class Names final : public trace::Catalog {
 public:
  static constexpr std::uint32_t kMaxSms = 1024;
  /// An id's field of launches holds one round of them. Later rounds take the numbers of SMs that the chip lacks.
  static constexpr std::uint32_t kRoundLaunches = 63;
  static constexpr std::uint32_t kRoundSms = 256;
  static constexpr std::uint32_t kMaxLaunches = kRoundLaunches * (kMaxSms / kRoundSms);
  static constexpr std::uint32_t kMaxSlots = 32;
  static constexpr std::uint32_t kMaxGroups = 8;
  static constexpr std::uint32_t kMaxMbarriers = 256;
  static constexpr std::uint32_t kMaxBuffers = 1024;
  static constexpr std::uint32_t kMaxTracedArrays = 1024;

  explicit Names(const Program& program) : program_(program) {}

  static std::string core_name(std::uint32_t sm) { return "sm" + std::to_string(sm); }
  static trace::ActorId group_id(Place place, std::uint32_t group) { return id(place, group); }
  static trace::ActorId tensor_core_id(std::uint32_t sm) { return packed({kNoLaunch, sm, 0}, 0); }
  /// `index` counts the stages of all a launch's barriers; that of sync_threads comes last.
  static trace::ObjectId barrier_id(Place place, std::uint32_t index) { return id(place, index); }
  static trace::ObjectId array_id(Place place, std::uint32_t array) { return id(place, kFirstArray + array); }
  static trace::ObjectId shared_memory_id(std::uint32_t sm) { return packed({kNoLaunch, sm, 0}, 0); }
  static trace::ObjectId buffer_id(std::uint32_t buffer) { return packed({kNoLaunch, buffer, 1}, 0); }
  static trace::ObjectId counter_id(std::uint32_t buffer) { return packed({kNoLaunch, buffer, 2}, 0); }
  /// What a warp group waits for when that is no barrier or counter, such as "its copies".
  trace::ObjectId resource_id(std::string_view name) { return packed({kNoLaunch, 0, 3}, label_of(name)); }
  trace::SiteId site_of(Here here) {
    return (here.file == last_file_ ? last_file_index_ : file_index(here.file)) << kLineBits | here.line;
  }
  trace::LabelId label_of(std::string_view text);

  trace::Actor actor(trace::ActorId id) const override;
  trace::Object object(trace::ObjectId id) const override;
  trace::Site site(trace::SiteId id) const override;
  std::string label(trace::LabelId id) const override { return labels_.at(id); }

 private:
  static constexpr std::uint32_t kLineBits = 20;
  static constexpr std::uint32_t kIndices = 2048;
  static constexpr std::uint32_t kFirstArray = kIndices - kMaxTracedArrays;
  static constexpr std::uint32_t kNoLaunch = kRoundLaunches;
  static std::uint32_t id(Place place, std::uint32_t index) {
    const std::uint32_t round = place.launch / kRoundLaunches;
    return packed({place.launch % kRoundLaunches, place.sm + round * kRoundSms, place.slot}, index);
  }
  static std::uint32_t packed(Place place, std::uint32_t index) {
    return ((place.launch * kMaxSms + place.sm) * kMaxSlots + place.slot) * kIndices + index;
  }
  static Place unpacked(std::uint32_t id) {
    return {id / kIndices / kMaxSlots / kMaxSms, id / kIndices / kMaxSlots % kMaxSms, id / kIndices % kMaxSlots};
  }
  /// For an id that belongs to a launch.
  Place place_of(std::uint32_t id) const;
  std::uint32_t file_index(const char* file);

  const Program& program_;
  std::vector<const char*> files_;
  const char* last_file_ = nullptr;
  std::uint32_t last_file_index_ = 0;
  std::vector<std::string> labels_;
};

}  // namespace attnsim::gpu
