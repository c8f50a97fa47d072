#include "models/common/schedule/event_queue.h"

#include <utility>

#include "base/process/interrupts.h"
#include "models/common/prefetch.h"

namespace attnsim {

void EventQueue::Call::run() {
  action();
  action = nullptr;
  queue.calls_.give_back(*this);
}

void EventQueue::call(Cycle cycle, std::function<void()> action) {
  Call& pending = calls_.take(*this);
  pending.action = std::move(action);
  schedule(pending, cycle);
}

void EventQueue::postpone(Wakeable& wakeable, Cycle cycle) {
  distant_.emplace(cycle, &wakeable);
  first_distant_ = distant_.begin()->first;
}

[[gnu::noinline]] void EventQueue::recall_distant() {
  for (; !distant_.empty() && distant_.begin()->first - now_ < kHorizon; distant_.erase(distant_.begin()))
    append(*distant_.begin()->second, distant_.begin()->first);
  first_distant_ = distant_.empty() ? kNever : distant_.begin()->first;
}

[[gnu::noinline]] std::optional<Cycle> EventQueue::next_cycle() const {
  if (stopped_) return std::nullopt;
  for (Cycle cycle = now_; cycle != now_ + kHorizon; ++cycle) {
    if (wheel_[cycle % kHorizon].first != nullptr) return cycle;
  }
  return distant_.empty() ? std::nullopt : std::optional(first_distant_);
}

void EventQueue::prefetch_coming_cycles() const {
  // A bucket has left the host's cache by the time the wheel comes round to it again, so this fetches those that work
  // is about to be added to. Most delays are short, and a few are long.
  constexpr Cycle kShortDelay = 40;
  constexpr Cycle kLongDelay = 600;
  prefetch(&wheel_[(now_ + kShortDelay) % kHorizon]);
  prefetch_for_later(&wheel_[(now_ + kLongDelay) % kHorizon]);
  prefetch(wheel_[(now_ + 1) % kHorizon].first);
}

void EventQueue::run_bucket(Bucket& bucket) {
  Wakeable* next = std::exchange(bucket.first, nullptr);
  bucket.end = &bucket.first;
  do {
    Wakeable& wakeable = *std::exchange(next, next->next_);
    prefetch(next, 2 * kHostLineBytes);
    wakeable.next_ = nullptr;
    wakeable.action_(wakeable);
  } while (next != &end_of_list_ && !stopped_);
}

[[gnu::flatten]] void EventQueue::run_through(Cycle last) {
  for (Cycle cycle = now_; !stopped_; ++cycle) {
    if (wheel_[cycle % kHorizon].first == nullptr) {
      const std::optional<Cycle> next = next_cycle();
      if (!next) return;
      cycle = *next;
    }
    if (cycle > last) return;
    Heartbeat::stop_if_asked();
    Heartbeat::cycle.store(cycle, std::memory_order_relaxed);
    now_ = cycle;
    prefetch_coming_cycles();
    if (first_distant_ - cycle < kHorizon) recall_distant();
    // What wakeables schedule for the present cycle makes a new list, which runs after the one at hand.
    for (Bucket& bucket = wheel_[cycle % kHorizon]; bucket.first != nullptr && !stopped_;) run_bucket(bucket);
  }
}

}  // namespace attnsim
