// What every part of the GPU shares during one run.
#pragma once

#include "models/common/schedule/run_context.h"
#include "models/gpu/dispatch/clock_governor.h"
#include "models/gpu/memory/global_memory.h"
#include "models/gpu/names.h"
#include "models/gpu/ordering/counter.h"
#include "models/gpu/ordering/global_races.h"
#include "models/gpu/statistics.h"

namespace attnsim::gpu {

class Group;

/// Where a NaN came from. It is only a fault if it reaches global memory.
struct NanOrigin {
  FindingKind kind = FindingKind::kNan;
  Origin origin;
  Diagnosis diagnosis;
};

struct AwaitedCounter {
  Counter counter;
  std::vector<Group*> sleepers;
};

class World : public RunContext<Names> {
 public:
  World(const ChipSpec& chip_spec, const Program& loaded, const RunOptions& run_options)
      : RunContext(run_options, loaded),
        spec(chip_spec),
        program(loaded),
        memory(loaded.buffers),
        governor(chip_spec),
        last_writers(loaded.buffers.size()) {}

  /// "producer on core sm0 <does> here"
  trace::RelatedSite related(Origin origin, std::string_view does) const;

  struct Transfer {
    Origin origin;
    Global global;
    std::uint64_t bytes = 0;
    bool is_write = false;
  };

  const ChipSpec& spec;
  const Program& program;
  GlobalMemory memory;
  ClockGovernor governor;
  GlobalRaces races{*this};
  std::vector<Origin> last_writers;  ///< Of each buffer.
  std::map<std::pair<std::uint32_t, std::int64_t>, AwaitedCounter> counters;
  std::vector<NanOrigin> nan_origins;           ///< Fragments name them from 1.
  std::map<std::uint64_t, Transfer> in_flight;  ///< Kept only while tracing.
  std::uint64_t transfers = 0;
  const Group* running = nullptr;
  std::uint64_t resumptions = 0;
  Cycle last_activity = 0;  ///< Of a warp group. Unlike the last event, it is the same with tracing or values.
};

}  // namespace attnsim::gpu
