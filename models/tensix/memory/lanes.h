// The lanes (see completions.h) in which a Tensix processor's transfers complete.
#pragma once

#include "models/common/ordering/completions.h"
#include "models/tensix/program/abi.h"

namespace attnsim::tensix {

inline constexpr std::uint32_t kBarrierKinds = ATTNSIM_POSTED_SENT + 1;
inline constexpr std::uint32_t kTags = 16;
inline constexpr std::uint32_t kLanesPerNoc = kBarrierKinds * (1 + kTags) + 8;

constexpr Lane barrier_lane(std::uint32_t noc, std::uint32_t barrier) { return noc * kLanesPerNoc + barrier; }
constexpr Lane tagged_lane(std::uint32_t noc, std::uint32_t barrier, std::uint32_t tag) {
  return noc * kLanesPerNoc + kBarrierKinds * (1 + tag) + barrier;
}
/// A tagged lane's NoC, tag and kind of barrier.
constexpr std::array<std::uint32_t, 3> parts_of_tagged_lane(Lane lane) {
  return {lane / kLanesPerNoc, lane % kLanesPerNoc / kBarrierKinds - 1, lane % kLanesPerNoc % kBarrierKinds};
}
constexpr Lane channel_lane(std::uint32_t noc, std::uint32_t channel) {
  return noc * kLanesPerNoc + kBarrierKinds * (1 + kTags) + channel;
}
static_assert(channel_lane(1, 7) < kNoLane);

/// The call that waits for a barrier lane.
constexpr const char* barrier_call(Lane lane) {
  constexpr std::array<const char*, kBarrierKinds> kCalls = {"noc_async_read_barrier()", "noc_async_writes_flushed()",
                                                             "noc_async_write_barrier()", "noc_async_atomic_barrier()",
                                                             "noc_async_posted_writes_flushed()"};
  return lane == kNoLane ? "a flag sent behind it on the same channel" : kCalls[lane % kLanesPerNoc];
}

}  // namespace attnsim::tensix
