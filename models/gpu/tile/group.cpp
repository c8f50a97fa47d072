#include "models/gpu/tile/group.h"

#include <fmt/core.h>

#include "base/error.h"

namespace attnsim::gpu {
namespace {

/// The text of the exception that is being handled. The simulator's own errors, which unwind through the kernel's code
/// too, are thrown again.
std::string what_the_kernel_throws() {
  try {
    throw;
  } catch (const InputError&) {
    throw;
  } catch (const NotModelled&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "something that is no std::exception";
  }
}

}  // namespace

Group::Group(Cta& cta, std::uint32_t index)
    : Wakeable(calling<&Group::run>),
      cta_(cta),
      world_(cta.world),
      spec_(cta.world.spec.sm),
      index_(index),
      origin_{Names::group_id(cta.place, index)},
      burst_(spec_),
      known_(cta.first_knowledge()),
      copies_(Strand::of_copies(index)),
      products_(Strand::of_products(index)) {
  begin_step();
}

Task Group::program() {
  world_.emit({.kind = trace::EventKind::kStart, .actor = origin_.actor});
  co_await cta_.grid.launch.body(*this);
  const trace::SiteId last = origin_.site;
  const Pause rest = settle(Here());
  origin_.site = last;
  co_await rest;
}

void Group::run() {
  if (!resume_point_) {
    since_ = world_.now();
    program_ = program();
    resume_point_ = program_.await_suspend(std::noop_coroutine());
  }
  world_.last_activity = world_.now();
  const Cycle elapsed = world_.now() - std::exchange(since_, world_.now());
  cta_.grid.statistics.groups[index_].of(wait_.activity) += static_cast<double>(elapsed);
  if (std::exchange(wait_.activity, Activity::kBusy) != Activity::kBusy)
    world_.emit({.kind = trace::EventKind::kWaitEnd, .actor = origin_.actor, .site = origin_.site});
  if (std::exchange(burst_is_held_, false)) return start_burst();
  world_.running = &origin_;
  ++world_.resumptions;
  resume_point_.resume();
  world_.running = nullptr;
  if (program_.await_ready()) finish();
}

void Group::finish() {
  try {
    program_.await_resume();
  } catch (const Halted&) {
    world_.queue.stop();
    return;
  } catch (...) {
    const std::string thrown = what_the_kernel_throws();
    world_.raise(FindingKind::kAssert, origin_,
                 [&] { return Diagnosis{.message = "after this line the kernel throws: " + thrown}; });
    world_.queue.stop();
    return;
  }
  finished_ = true;
  world_.emit({.kind = trace::EventKind::kFinish, .actor = origin_.actor, .site = origin_.site});
  cta_.on_group_finished();
}

void Group::halt(FindingKind kind, const std::string& message) {
  world_.raise(kind, origin_, [&] { return Diagnosis{.message = message + "; the run ends here"}; });
  throw Halted();
}

void Group::require(bool holds, const char* rule) {
  if (!holds) halt(FindingKind::kComputeState, rule);
}

void Group::issue(const Instructions& instructions) {
  burst_.add(instructions);
  if (++calls_in_burst_ <= world_.options.max_idle_instructions / 100) return;
  halt(FindingKind::kLivelock,
       fmt::format("made {} calls without awaiting any. That it never ends is unproved", calls_in_burst_));
}

Group::Pause Group::settle(Here here) {
  at(here);
  calls_in_burst_ = 0;
  burst_.stall(static_cast<double>(world_.jitter.delay()));
  if (burst_.cycles_alone() < 1) return {nullptr};
  if (cta_.sm.instructions.misses(cta_.grid.index, origin_.site))
    burst_.stall(spec_.fetch_cycles * burst_.pipes().of(Pipe::kIssue));
  burst_is_held_ = operands_ready_ > world_.now();
  if (burst_is_held_) return until(static_cast<double>(operands_ready_), Activity::kMemoryWait, "its loads");
  start_burst();
  return {this};
}

void Group::start_burst() {
  Sm& sm = cta_.sm;
  LaunchStatistics& statistics = cta_.grid.statistics;
  PipeCycles pipes = burst_.pipes();
  for (std::size_t pipe = 0; pipe < kPipes; ++pipe) {
    pipes[pipe] *= sm.clock.slowdown;
    sm.statistics.pipes[pipe] += pipes[pipe];
    statistics.pipes[cta_.place.sm][pipe] += pipes[pipe];
  }
  statistics.instructions = statistics.instructions + burst_.instructions();
  cta_.pipes.start(burst_.cycles_alone() * sm.clock.slowdown, pipes, *this);
  burst_ = Burst(spec_);
}

Group::Pause Group::sleep(const Wait& wait) {
  wait_ = wait;
  const trace::WaitKind kind = wait.activity == Activity::kMemoryWait ? trace::WaitKind::kBarrier : wait.kind;
  world_.emit({.kind = trace::EventKind::kWaitBegin,
               .detail = static_cast<std::uint8_t>(kind),
               .actor = origin_.actor,
               .site = origin_.site,
               .object = wait.object,
               .amount = wait.wanted,
               .value = wait.present});
  return {this};
}

Group::Pause Group::until(double time, Activity activity, std::string_view what) {
  const auto cycle = static_cast<Cycle>(std::max(time, 0.0));
  if (cycle <= world_.now()) return {nullptr};
  world_.queue.schedule(*this, cycle);
  return sleep({.activity = activity, .object = world_.names.resource_id(what)});
}

Task Group::drain(CommitGroups& work, std::uint32_t pending, Activity activity, std::string_view what, Here here) {
  issue({.scalar = 1});
  co_await settle(here);
  const CommitGroups::Work awaited = work.retire(pending);
  co_await until(awaited.done, activity, what);
  known_.learn(awaited.over);
}

void Group::wake(const Knowledge* released) {
  if (released != nullptr) known_.learn(*released);
  sleeps_on_ = nullptr;
  world_.queue.schedule(*this, world_.now());
}

}  // namespace attnsim::gpu
