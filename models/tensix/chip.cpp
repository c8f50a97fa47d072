#include "models/tensix/chip.h"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "models/tensix/compute/coprocessor.h"
#include "models/tensix/core/calls/buffer_calls.h"
#include "models/tensix/core/calls/noc_calls.h"
#include "models/tensix/diagnosis/blocked.h"
#include "models/tensix/diagnosis/clues/late_notes.h"
#include "models/tensix/memory/loader.h"
#include "models/tensix/modules.h"

namespace attnsim::tensix {
namespace {

CoreStatistics statistics_of(const Core& core, Cycle run_end) {
  CoreStatistics statistics = {.core = core.coord()};
  for (const auto& processor : core.processors()) {
    statistics.end = std::max(statistics.end, processor->last_active());
    statistics.processors.push_back({processor->unit(), processor->time_split(run_end), processor->input_wait()});
  }
  std::ranges::sort(statistics.processors, {}, &ProcessorStatistics::unit);
  if (const Coprocessor* coprocessor = core.coprocessor()) {
    statistics.math = coprocessor->counters();
    for (std::size_t i = 0; i < statistics.engine_busy.size(); ++i) {
      statistics.engine_busy[i] = coprocessor->engines()[i].busy_cycles();
      statistics.end = std::max(statistics.end, coprocessor->engines()[i].free_at());
    }
  }
  return statistics;
}

}  // namespace

/// The chip's hardware. It also launches each stage once the kernels of the one before have returned.
class Chip::Parts final : public Sleeper, public Wakeable {
 public:
  Parts(const ChipSpec& spec, const Program& loaded, const RunOptions& options)
      : Wakeable(calling<&Parts::run>),
        launches(loaded.launches()),
        world(spec, loaded, options),
        scheduler("scheduler", world.queue,
                  {spec.clock_mhz, std::min(options.stop_at, options.max_cycles), [this] { host.start(program()); },
                   [this] { return conclude(); }}),
        modules(world, scheduler),
        loader(spec, loaded, modules.surroundings.memories),
        cores(spec.core_count()),
        host(world, modules.surroundings, cores) {
    load();
  }

  const Program& program() const { return launches[stages.size()]; }
  bool has_next_stage() const { return stages.size() + 1 < launches.size(); }

  bool has_work_left() const {
    return has_next_stage() || host.waiting_at() != nullptr ||
           std::ranges::any_of(cores, [](const auto& core) { return core && !core->exited(); });
  }

  void load() {
    loader.load(program());
    for (const KernelSpec& kernel : program().kernels) {
      for (const CoreCoord coord : kernel.cores) {
        std::unique_ptr<Core>& core = modules.cores.at(world.spec.index_of(coord)).core;
        if (!core) core = std::make_unique<Core>(world, modules.surroundings, coord);
        cores[core->index()] = core.get();
      }
    }
    for (Core* core : cores) {
      if (!core) continue;
      core->load(program(), modules.cores[core->index()].l1.configure(program()));
      if (has_next_stage()) core->exit_sleepers.add(*this);
    }
    first_running = 0;
  }

  void poke() override {
    while (first_running < cores.size() && (!cores[first_running] || cores[first_running]->exited())) ++first_running;
    if (first_running == cores.size() && has_next_stage())
      world.queue.schedule(*this, last_end() + world.spec.launch_cycles);
  }

  void run() {
    catch_up();
    for_each_processor([](const Processor& processor) { processor.noc().report_unawaited(false); });
    stages.push_back(end_stage(last_end()));
    host.learn_from_exits();
    load();
    host.start(program());
  }

  void catch_up() const {
    for (Core* core : cores) {
      if (core && core->coprocessor() != nullptr) core->coprocessor()->catch_up();
    }
  }

  StageStatistics end_stage(Cycle end) {
    StageStatistics stage = {program().name, end - std::min(end, stage_start), statistics(end)};
    stage.statistics.subtract(std::exchange(before_stage, stage.statistics));
    stage_start = end;
    return stage;
  }

  /// The cycle at which the last processor or engine stopped working.
  Cycle last_end() const {
    Cycle end = 0;
    for (Core* core : cores) {
      if (core) end = std::max(end, statistics_of(*core, 0).end);
    }
    return end;
  }

  template <typename Action>
  void for_each_processor(Action action) const {
    for (Core* core : cores) {
      if (!core) continue;
      for (const auto& processor : core->processors()) action(*processor);
    }
  }

  Statistics statistics(Cycle end) const {
    Statistics all = {.transfers = world.transfers,
                      .links = {modules.nocs[0].noc.network().loads(), modules.nocs[1].noc.network().loads()}};
    for (Core* core : cores) {
      if (core) all.cores.push_back(statistics_of(*core, end));
    }
    for (const DramModule& module : modules.dram) {
      const DramChannel& bank = module.channel;
      all.banks.push_back({bank.read_bytes(), bank.write_bytes(), bank.busy_cycles(), bank.busy_by_window()});
      if (bank.is_external()) all.banks.back().busy = module.port.busy_cycles();
    }
    return all;
  }

  /// Blames the processors that kept going, and not those that have long been waiting for them.
  void report_cycle_limit() {
    const auto could_go_on = [&](const Processor& processor) {
      return processor.state() == Processor::State::kFinished ? scheduled()
                                                              : processor.state() != Processor::State::kHalted;
    };
    Cycle latest = 0;
    for_each_processor([&](const Processor& processor) {
      if (could_go_on(processor)) latest = std::max(latest, processor.last_active());
    });
    bool has_blamed = false;
    for_each_processor([&](const Processor& processor) {
      if (!could_go_on(processor) || processor.last_active() < latest - latest / 10) return;
      world.raise(FindingKind::kLivelock, processor.origin(), [&] {
        return Diagnosis{.message = fmt::format("still running at max_cycles ({}). That it never ends is unproved",
                                                world.options.max_cycles),
                         .cure =
                             "check the conditions of the loops around this line (a polled word must be volatile), or "
                             "raise max_cycles",
                         .consequence = true};
      });
      has_blamed = true;
    });
    if (has_blamed) return;
    world.raise_at(world.options.max_cycles, FindingKind::kLivelock, {}, [&] {
      return Diagnosis{
          .message = fmt::format("an engine or the host still has work at max_cycles ({})", world.options.max_cycles),
          .cure = "raise max_cycles",
          .consequence = true};
    });
  }

  Standstill standstill() const { return {program(), cores, host}; }

  /// If DRAM targets have left requests open, blames them for the waits of the processors whose transfers are held up.
  void blame_silent_dram(trace::HangReport& hang) const {
    std::vector<std::string> silences;
    for (const DramModule& module : modules.dram) {
      if (const auto silence = module.port.describe_silence()) silences.push_back(*silence);
    }
    std::set<AgentId> held_up;
    for (const NocModule& module : modules.nocs) {
      for (const Transfer* transfer : module.noc.in_flight()) held_up.insert(transfer->origin.actor);
    }
    if (!silences.empty()) blame_silent_targets(hang, silences, held_up);
  }

  void report_hang(trace::HangReport& hang) {
    for (trace::HangRoot& root : hang.roots) {
      if (root.cause == trace::HangCause::kIdle) continue;
      const trace::BlockedActor& blamed = hang.blocked.at(root.members.front());
      add_stale_wait(world, standstill(), blamed.id, root);
      world.raise(FindingKind::kDeadlock, {blamed.id, blamed.site_id}, [&] { return diagnosis_of(root); });
    }
  }

  /// Works out how the run ended, into `report`, and returns its length.
  Cycle conclude();

  std::span<const Program> launches;
  World world;
  SchedulerModule scheduler;
  Modules modules;
  Loader loader;
  std::vector<Core*> cores;  ///< Indexed as the grid; null where no kernel has been placed.
  HostScript host;
  RunReport report;

  std::vector<StageStatistics> stages;  ///< Of the stages that have ended.
  Statistics before_stage;
  Cycle stage_start = 0;
  std::size_t first_running = 0;  ///< The cores before this one have returned.
};

Chip::Chip(const ChipSpec& spec, const Program& program, const RunOptions& options)
    : parts_(std::make_unique<Parts>(spec, program, options)) {}

Chip::~Chip() = default;

World& Chip::world() const { return parts_->world; }
const Program& Chip::program() const { return parts_->program(); }
ChipMemory& Chip::memory(MemoryId id) const { return *parts_->modules.surroundings.memories.at(id); }
const std::vector<Core*>& Chip::cores() const { return parts_->cores; }
const Noc& Chip::noc(std::uint32_t index) const { return parts_->modules.nocs.at(index).noc; }
SchedulerModule& Chip::scheduler() const { return parts_->scheduler; }
const RunReport& Chip::report() const { return parts_->report; }

std::vector<DramPort*> Chip::dram_ports() const {
  std::vector<DramPort*> ports;
  for (DramModule& module : parts_->modules.dram) ports.push_back(&module.port);
  return ports;
}

Cycle Chip::Parts::conclude() {
  const RunOptions& options = world.options;
  catch_up();
  const bool cut_short = world.queue.stopped() || (has_work_left() && world.queue.next_cycle());
  if (cut_short && (world.queue.stopped() || options.stop_at < options.max_cycles)) {
    report.ending = Ending::kStopped;
    report.cycles = world.queue.stopped() ? world.now() : options.stop_at;
  } else if (cut_short) {
    report_cycle_limit();
    report.cycles = options.max_cycles;
  } else {
    emit_stuck_actors(world, program(), cores, host);
    report.hang = world.hang.explain(world.names);
    blame_silent_dram(report.hang);
    report.ending = report.hang.is_hang() ? Ending::kHung : Ending::kFinished;
    for_each_processor([&](const Processor& processor) {
      processor.noc().report_unawaited(report.hang.is_hang());
      if (!report.hang.is_hang() && processor.state() == Processor::State::kWaiting)
        processor.noc().report_told_too_soon(host.clock());
    });
    if (report.hang.is_hang()) {
      report_hang(report.hang);
      report.cycles = world.now();
    } else {
      note_unclaimed_pages(world, standstill());
    }
    note_unheeded_signals(world, standstill());
    report.cycles = std::max(report.cycles, last_end());
  }
  report.statistics = statistics(report.cycles);
  report.stages = stages;
  if (!program().name.empty()) report.stages.push_back(end_stage(report.cycles));
  return report.cycles;
}

}  // namespace attnsim::tensix
