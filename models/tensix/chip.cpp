#include "models/tensix/chip.h"

#include <fmt/core.h>

#include <utility>

#include "models/tensix/compute/coprocessor.h"
#include "models/tensix/core/calls/buffer_calls.h"
#include "models/tensix/core/calls/noc_calls.h"
#include "models/tensix/diagnosis/blocked.h"
#include "models/tensix/diagnosis/clues/late_notes.h"
#include "models/tensix/memory/loader.h"
#include "models/tensix/modules.h"
#include "models/tensix/noc/noc.h"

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
        loader(world, loaded, surroundings.memories),
        dram(spec.dram.banks, DramChannel(spec.dram)),
        modules(world, surroundings.memories),
        nocs{Noc(world, 0, dram, modules.port_of_noc(0)), Noc(world, 1, dram, modules.port_of_noc(1))},
        cores(spec.core_count()),
        host(world, surroundings, cores) {
    surroundings.nocs = {&nocs.front(), &nocs.back()};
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
        std::unique_ptr<Core>& core = cores.at(world.spec.index_of(coord));
        if (!core) core = std::make_unique<Core>(world, surroundings, coord);
      }
    }
    for (const auto& core : cores) {
      if (!core) continue;
      core->load(program());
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
    for (const auto& core : cores) {
      if (core && core->coprocessor() != nullptr) core->coprocessor()->catch_up();
    }
  }

  StageStatistics end_stage(Cycle end) {
    StageStatistics stage = {program().name, end - std::min(end, stage_start), statistics(end)};
    stage.statistics.subtract(std::exchange(before_stage, stage.statistics));
    stage_start = end;
    return stage;
  }

  /// When the last processor or engine to work had done.
  Cycle last_end() const {
    Cycle end = 0;
    for (const auto& core : cores) {
      if (core) end = std::max(end, statistics_of(*core, 0).end);
    }
    return end;
  }

  template <typename Action>
  void for_each_processor(Action action) const {
    for (const auto& core : cores) {
      if (!core) continue;
      for (const auto& processor : core->processors()) action(*processor);
    }
  }

  Statistics statistics(Cycle end) const {
    Statistics all = {.transfers = world.transfers, .links = {nocs[0].network().loads(), nocs[1].network().loads()}};
    for (const auto& core : cores) {
      if (core) all.cores.push_back(statistics_of(*core, end));
    }
    for (const DramChannel& bank : dram)
      all.banks.push_back({bank.read_bytes(), bank.write_bytes(), bank.busy_cycles(), bank.busy_by_window()});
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

  void report_hang(trace::HangReport& hang) {
    for (trace::HangRoot& root : hang.roots) {
      if (root.cause == trace::HangCause::kIdle) continue;
      const trace::BlockedActor& blamed = hang.blocked.at(root.members.front());
      add_stale_wait(world, standstill(), blamed.id, root);
      world.raise(FindingKind::kDeadlock, {blamed.id, blamed.site_id}, [&] { return diagnosis_of(root); });
    }
  }

  std::span<const Program> launches;
  World world;
  Surroundings surroundings;
  Loader loader;
  std::vector<DramChannel> dram;
  Modules modules;
  std::array<Noc, 2> nocs;
  std::vector<std::unique_ptr<Core>> cores;
  HostScript host;

  std::vector<StageStatistics> stages;  ///< Those before the present one.
  Statistics before_stage;
  Cycle stage_start = 0;
  std::size_t first_running = 0;  ///< The cores before this one have returned.
};

Chip::Chip(const ChipSpec& spec, const Program& program, const RunOptions& options)
    : parts_(std::make_unique<Parts>(spec, program, options)) {}

Chip::~Chip() = default;

World& Chip::world() const { return parts_->world; }
const Program& Chip::program() const { return parts_->program(); }
ChipMemory& Chip::memory(MemoryId id) const { return *parts_->surroundings.memories.at(id); }
const std::vector<std::unique_ptr<Core>>& Chip::cores() const { return parts_->cores; }
const Noc& Chip::noc(std::uint32_t index) const { return parts_->nocs.at(index); }

RunReport Chip::run(trace::EventSink* sink) {
  World& world = parts_->world;
  const RunOptions& options = world.options;
  world.sink = sink;
  parts_->host.start(program());
  parts_->modules.run(std::min(options.stop_at, options.max_cycles));
  parts_->catch_up();

  RunReport report;
  const bool cut_short = world.queue.stopped() || (parts_->has_work_left() && world.queue.next_cycle());
  if (cut_short && (world.queue.stopped() || options.stop_at < options.max_cycles)) {
    report.ending = Ending::kStopped;
    report.cycles = world.queue.stopped() ? world.now() : options.stop_at;
  } else if (cut_short) {
    parts_->report_cycle_limit();
    report.cycles = options.max_cycles;
  } else {
    emit_stuck_actors(world, program(), parts_->cores, parts_->host);
    report.hang = world.hang.explain(world.names);
    report.ending = report.hang.is_hang() ? Ending::kHung : Ending::kFinished;
    parts_->for_each_processor([&](const Processor& processor) {
      processor.noc().report_unawaited(report.hang.is_hang());
      if (!report.hang.is_hang() && processor.state() == Processor::State::kWaiting)
        processor.noc().report_told_too_soon(parts_->host.clock());
    });
    if (report.hang.is_hang()) {
      parts_->report_hang(report.hang);
      report.cycles = world.now();
    } else {
      note_unclaimed_pages(world, parts_->standstill());
    }
    note_unheeded_signals(world, parts_->standstill());
    report.cycles = std::max(report.cycles, parts_->last_end());
  }
  report.statistics = parts_->statistics(report.cycles);
  report.stages = parts_->stages;
  if (!program().name.empty()) report.stages.push_back(parts_->end_stage(report.cycles));
  return report;
}

}  // namespace attnsim::tensix
