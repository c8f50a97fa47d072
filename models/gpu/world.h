// What every part of the GPU shares during one run.
#pragma once

#include "models/common/schedule/run_context.h"
#include "models/gpu/dispatch/clock_governor.h"
#include "models/gpu/memory/global_memory.h"
#include "models/gpu/names.h"
#include "models/gpu/ordering/counter.h"
#include "models/gpu/ordering/global_races.h"
#include "models/gpu/statistics.h"
#include "traces/events/text.h"

namespace attnsim::gpu {

class World : public RunContext<Names> {
 public:
  World(const ChipSpec& chip_spec, const Program& loaded, const RunOptions& run_options)
      : RunContext(run_options, loaded),
        spec(chip_spec),
        program(loaded),
        memory(loaded.buffers),
        governor(chip_spec),
        last_writers(loaded.buffers.size()) {}

  /// The other party to a finding, in the words "producer on core sm0 <does> here".
  trace::RelatedSite related(Origin origin, std::string_view does) const {
    return {names.site(origin.site), trace::describe(names.actor(origin.actor)) + " " + std::string(does) + " here"};
  }

  struct Transfer {
    Origin origin;
    Global global;
    Bytes bytes;
    bool is_write = false;
  };

  const ChipSpec& spec;
  const Program& program;
  GlobalMemory memory;
  ClockGovernor governor;
  GlobalRaces races{*this};
  std::vector<Origin> last_writers;  ///< Who wrote each buffer last.
  std::map<std::pair<std::uint32_t, std::int64_t>, Counter> counters;
  std::map<std::uint64_t, Transfer> in_flight;  ///< Kept only while tracing.
  std::uint64_t transfers = 0;
  const Origin* running = nullptr;  ///< The last call of the kernel code that is executing, if any is.
  /// Counts the resumptions of kernel code, which show a watchdog that the run goes on.
  std::uint64_t resumptions = 0;
  Cycle last_activity = 0;  ///< When kernel code last ran. Tracing and values add later events, but do not move it.
};

}  // namespace attnsim::gpu
