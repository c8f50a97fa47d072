// Where a GPU run's time and bytes went.
#pragma once

#include <bitset>

#include "models/gpu/memory/l2_cache.h"
#include "models/gpu/names.h"
#include "models/gpu/program.h"

namespace attnsim::gpu {

enum class Pipe : std::uint8_t { kIssue, kFma, kAlu, kSpecial, kShared, kTensor };
inline constexpr std::size_t kPipes = 6;

template <typename Key, std::size_t kCount>
struct Tally : std::array<double, kCount> {
  double& of(Key key) { return (*this)[static_cast<std::size_t>(key)]; }
  double of(Key key) const { return (*this)[static_cast<std::size_t>(key)]; }
};
using PipeCycles = Tally<Pipe, kPipes>;

enum class Activity : std::uint8_t { kBusy, kMbarrierWait, kMemoryWait, kBarrierWait, kTensorWait };
using TimeSplit = Tally<Activity, 5>;

struct SmStatistics {
  PipeCycles pipes{};
  Cycle occupied = 0;  ///< The cycles in which the SM had at least one CTA.
  std::uint64_t ctas = 0;
};

struct LaunchStatistics {
  std::string name;
  std::uint64_t ctas = 0;
  Footprint footprint;
  Cycle start = 0;
  Cycle end = 0;
  Cycle gap = 0;  ///< The idle cycles before the launch's start.
  std::uint64_t dram_read_bytes = 0;
  std::uint64_t dram_write_bytes = 0;
  double l2_busy = 0;
  std::bitset<Names::kMaxSms> working_sms;  ///< The SMs that moved data.
  std::vector<TimeSplit> groups;            ///< Summed over the CTAs.
  Instructions instructions;                ///< Summed over the warp groups.
  double barrier_wavefronts = 0;            ///< Those of `instructions` that went to mbarriers.
  std::vector<PipeCycles> pipes;            ///< Of each SM.
};

struct Statistics {
  std::vector<LaunchStatistics> launches;
  std::vector<SmStatistics> sms;
  std::vector<ChannelLoad> channels;
  L2Load l2;
  std::uint64_t dirty_bytes = 0;            ///< Still in L2 at the end.
  std::uint64_t inherited_dirty_bytes = 0;  ///< In L2 at the start.
  std::uint64_t transfers = 0;
  double flops = 0;  ///< On tensor cores, without padding rows.
  double tensor_clock_mhz = 0;
};

}  // namespace attnsim::gpu
