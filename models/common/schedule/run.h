// What a run of any chip is given, and how it ends.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>

#include "models/common/findings.h"

namespace attnsim {

struct RunOptions {
  bool timing_only = false;
  bool check_ordering = true;  ///< The other checks cost next to nothing, and are always made.
  std::uint64_t jitter_seed = 0;
  std::uint64_t max_idle_instructions = 100'000'000;
  Cycle max_cycles = std::numeric_limits<Cycle>::max();  ///< Past this the run is a livelock.
  Cycle stop_at = std::numeric_limits<Cycle>::max();     ///< Past this the run is merely stopped.
  std::vector<Silence> silences;
  std::function<void(const std::string&)> print;  ///< Takes each line of DPRINT.
};

/// The most profiler zones that a result lists.
inline constexpr std::size_t kMaxZones = 1'000'000;

struct Zone {
  std::string name;
  trace::Actor actor;
  Cycle start = 0;
  Cycle end = 0;
};

enum class Ending : std::uint8_t {
  kFinished,  ///< Everything returned, or idles waiting for the host.
  kHung,
  kStopped,  ///< At `stop_at`, or by the sink.
};

}  // namespace attnsim
