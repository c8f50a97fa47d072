#include "models/gpu/chip.h"

#include <fmt/core.h>

#include "models/common/systemc/scheduler_module.h"
#include "models/gpu/dispatch/dispatcher.h"
#include "models/gpu/modules.h"
#include "models/gpu/tile/checks/blocked.h"
#include "models/gpu/tile/group.h"

namespace attnsim::gpu {

class Chip::Parts {
 public:
  Parts(const ChipSpec& spec, const Program& program, const RunOptions& options)
      : world(spec, program, options),
        scheduler("scheduler", world.queue,
                  {spec.clock_mhz, std::min(options.stop_at, options.max_cycles), [this] { dispatcher.start(); },
                   [this] { return conclude(); }}),
        modules(world, scheduler),
        dispatcher(world, modules.sms, modules.l2.cache) {
    std::uint64_t read = 0;
    std::uint64_t written = 0;
    for (const Buffer& buffer : program.buffers) (buffer.content ? read : written) += buffer.bytes;
    modules.l2.cache.inherit(read * program.earlier_calls, written * program.earlier_calls);
  }

  /// The run's statistics. A launch that is still under way at `end` is taken to end there.
  Statistics statistics(Cycle end) const {
    const L2Cache& l2 = modules.l2.cache;
    Statistics all = {.channels = l2.hbm().channels(),
                      .l2 = l2.load(),
                      .dirty_bytes = l2.dirty_bytes(),
                      .inherited_dirty_bytes = l2.inherited_dirty_bytes(),
                      .transfers = world.transfers,
                      .flops = world.governor.flops(),
                      .tensor_clock_mhz = world.governor.mean_mhz()};
    for (const Grid& grid : dispatcher.grids()) all.launches.push_back(grid.statistics);
    const auto unfinished = std::ranges::find(all.launches, Cycle{0}, &LaunchStatistics::end);
    if (unfinished != all.launches.end()) unfinished->end = end;
    for (const Sm* sm : modules.sms) all.sms.push_back(sm->statistics);
    return all;
  }

  void report_cycle_limit() {
    Origin origin;
    for (const Cta* cta : dispatcher.residents()) {
      for (const auto& group : cta->groups) {
        if (!group->finished() && origin.site == trace::kNone) origin = group->origin();
      }
    }
    world.raise(FindingKind::kLivelock, origin, [&] {
      return Diagnosis{.message = fmt::format("still running at max_cycles ({}). That it never ends is unproved",
                                              world.options.max_cycles),
                       .cure = "check the conditions of the loops around this line, or raise max_cycles"};
    });
  }

  trace::HangReport explain_hang() {
    emit_stuck_groups(world, dispatcher.residents());
    trace::HangReport hang = world.hang.explain(world.names);
    for (const trace::HangRoot& root : hang.roots) {
      const trace::BlockedActor& blamed = hang.blocked.at(root.members.front());
      world.raise(FindingKind::kDeadlock, {blamed.id, blamed.site_id}, [&] { return diagnosis_of(root); });
    }
    return hang;
  }

  /// Works out how the run ended, into `report`, and returns its length.
  Cycle conclude();

  World world;
  SchedulerModule scheduler;
  Modules modules;
  Dispatcher dispatcher;
  RunReport report;
  bool is_abandoned = false;
};

Chip::Chip(const ChipSpec& spec, const Program& program, const RunOptions& options) {
  check_fits(program, spec);
  parts_ = std::make_unique<Parts>(spec, program, options);
}

Chip::~Chip() {
  // A coroutine that was cut off in the middle cannot be destroyed.
  [[maybe_unused]] static Parts* abandoned = nullptr;
  if (parts_->is_abandoned) abandoned = parts_.release();
}

RunReport Chip::abandon(FindingKind kind, const std::string& what) {
  World& world = parts_->world;
  parts_->is_abandoned = true;
  world.raise(kind, world.running != nullptr ? *world.running : Origin(),
              [&] { return Diagnosis{.message = "after this line the kernel " + what}; });
  return {.ending = Ending::kStopped, .cycles = world.now(), .statistics = parts_->statistics(world.now())};
}

World& Chip::world() const { return parts_->world; }
std::vector<Cta*> Chip::residents() const { return parts_->dispatcher.residents(); }

SchedulerModule& Chip::scheduler() const { return parts_->scheduler; }
const RunReport& Chip::report() const { return parts_->report; }

std::vector<DramPort*> Chip::dram_ports() const {
  std::vector<DramPort*> ports;
  for (DramModule& module : parts_->modules.dram) ports.push_back(&module.port);
  return ports;
}

Cycle Chip::Parts::conclude() {
  const RunOptions& options = world.options;
  report = {.completed = dispatcher.complete(), .cycles = world.now()};
  if (report.completed) {
    report.cycles = dispatcher.grids().back().statistics.end;
  } else if (world.queue.stopped()) {
    report.ending = Ending::kStopped;
  } else if (!world.queue.next_cycle()) {
    report.ending = Ending::kHung;
    report.cycles = world.last_activity;
    report.hang = explain_hang();
  } else if (options.stop_at < options.max_cycles) {
    report.ending = Ending::kStopped;
    report.cycles = options.stop_at;
  } else {
    report_cycle_limit();
    report.cycles = options.max_cycles;
  }
  report.statistics = statistics(report.cycles);
  return report.cycles;
}

}  // namespace attnsim::gpu
