// mbarriers, named barriers, counters in global memory, and dependent launches.
#include "models/gpu/tile/group.h"

namespace attnsim::gpu {

PhaseBarrier& Group::barrier_of(Barrier barrier, std::optional<bool> named) {
  PhaseBarrier* found = cta_.find(barrier);
  if (found == nullptr) halt(FindingKind::kOutOfBounds, "this launch has no such barrier, or it has no such stage");
  require(!named || found->is_named() == *named,
          "sync takes a named barrier, and wait, TMA and cp.async take an mbarrier");
  return *found;
}

PhaseBarrier& Group::arrival_at(Barrier barrier, std::optional<bool> named) {
  PhaseBarrier& found = barrier_of(barrier, named);
  cta_.arrivers[barrier.array] |= 1U << index_;
  return found;
}

void Group::issue_to_barrier(const Instructions& instructions) {
  cta_.grid.statistics.barrier_wavefronts += instructions.wavefronts;
  issue(instructions);
}

Group::Pause Group::sleep_on(PhaseBarrier& barrier, Barrier handle, Activity activity) {
  sleeps_on_ = &barrier;
  barrier.wake_at_phase_end(*this);
  return sleep({activity, trace::WaitKind::kPhase, barrier.id(), barrier.completed() + 1, barrier.completed(), handle});
}

Group::Pause Group::meet(PhaseBarrier& barrier, Barrier handle) {
  const std::uint32_t phase = barrier.completed();
  barrier.arrive(kGroupThreads, known_, origin_);
  begin_step();
  stall(spec_.barrier_cycles + spec_.barrier_cycles_per_warp * barrier.threads() / kWarpThreads);
  return barrier.try_wait(phase, known_, origin_) ? Pause{nullptr} : sleep_on(barrier, handle, Activity::kBarrierWait);
}

Task Group::arrive(Barrier barrier, std::uint32_t threads, Here here) {
  at(here);
  require(threads > 0 && threads <= kGroupThreads, "1 to 128 threads of a warp group can arrive");
  // An mbarrier is a word of shared memory, which takes its arrivals one by one.
  const bool named = barrier_of(barrier, std::nullopt).is_named();
  issue_to_barrier({.memory = 1, .wavefronts = named ? 0 : threads * spec_.mbarrier_arrival_cycles / 4});
  co_await settle(here);
  arrival_at(barrier, std::nullopt).arrive(threads, known_, origin_);
  begin_step();
}

Task Group::arrive_expecting(Barrier mbarrier, std::uint32_t bytes, Here here) {
  issue({.memory = 1});
  co_await settle(here);
  PhaseBarrier& barrier = arrival_at(mbarrier, false);
  barrier.expect(bytes, origin_);
  barrier.arrive(1, known_, origin_);
  begin_step();
}

Task Group::wait(Barrier mbarrier, std::uint32_t parity, Here here) {
  co_await settle(here);
  PhaseBarrier& barrier = barrier_of(mbarrier, false);
  if (!barrier.try_wait(parity, known_, origin_)) co_await sleep_on(barrier, mbarrier, Activity::kMbarrierWait);
  issue_to_barrier({.memory = 1, .wavefronts = 1, .scalar = 1});
  stall(spec_.mbarrier_latency);
}

Task Group::sync(Barrier named, Here here) {
  co_await settle(here);
  co_await meet(arrival_at(named, true), named);
}

Task Group::sync_threads(Here here) {
  co_await settle(here);
  co_await meet(cta_.barriers.back(), Barrier());
}

Task Group::allow_next_launch(Here here) {
  co_await settle(here);
  cta_.yield(known_.launches());
}

Task Group::wait_for_previous_launch(Here here) {
  co_await settle(here);
  known_.learn_launches(cta_.grid.index);
  Grid* previous = cta_.grid.previous;
  if (previous == nullptr || previous->complete) co_return;
  previous->sleepers.push_back(this);
  co_await sleep({.activity = Activity::kBarrierWait, .object = world_.names.resource_id("the previous launch")});
}

Task Group::atomic_add(Global counter, std::int32_t amount, std::int32_t& before, Here here) {
  issue({.memory = 1});
  co_await settle(here);
  co_await until(stores_done_, Activity::kMemoryWait, "its stores");
  const Rows word = touch({counter, 1, sizeof before}, sizeof before, GlobalUse::kAtomic);
  Counter& state = world_.counters[{counter.buffer, counter.offset}];
  before = state.value();
  state.add(amount, known_);
  begin_step();
  world_.emit({.kind = trace::EventKind::kSignal,
               .detail = static_cast<std::uint8_t>(trace::SignalKind::kAdd),
               .actor = origin_.actor,
               .site = origin_.site,
               .object = Names::counter_id(counter.buffer),
               .amount = amount,
               .value = state.value()});
  co_await until(cta_.sm.memory.atomic(word), Activity::kMemoryWait, "its atomic");
}

Task Group::wait_for_counter(Global counter, std::int32_t at_least, Here here) {
  issue({.memory = 1, .scalar = 2});
  co_await settle(here);
  const Rows word = touch({counter, 1, sizeof at_least}, sizeof at_least, GlobalUse::kPoll);
  Counter& state = world_.counters[{counter.buffer, counter.offset}];
  while (state.value() < at_least) {
    state.wake_at_change(*this);
    co_await sleep({Activity::kBarrierWait, trace::WaitKind::kWordAtLeast, Names::counter_id(counter.buffer), at_least,
                    state.value()});
  }
  state.acquire(at_least, known_);
  co_await until(transfer(Path::kRead, word), Activity::kMemoryWait, "its loads");
}

}  // namespace attnsim::gpu
