#include "models/common/event_queue.h"

#include "models/common/heartbeat.h"

namespace attnsim {

void EventQueue::Call::run() {
  action();
  action = nullptr;
  queue->spare_calls_.push_back(this);
}

void EventQueue::call(Cycle cycle, std::function<void()> action) {
  if (spare_calls_.empty()) spare_calls_.push_back(&calls_.emplace_back());
  Call& task = *spare_calls_.back();
  spare_calls_.pop_back();
  task.queue = this;
  task.action = std::move(action);
  schedule(task, cycle);
}

void EventQueue::run_cycle(Cycle cycle) {
  Heartbeat::stop_if_asked();
  Heartbeat::cycle.store(cycle, std::memory_order_relaxed);
  now_ = cycle;
  while (!distant_.empty() && distant_.begin()->first < now_ + kHorizon) {
    append(*distant_.begin()->second, distant_.begin()->first);
    distant_.erase(distant_.begin());
  }
  const std::size_t slot = cycle % kHorizon;
  Bucket& bucket = wheel_[slot];
  while (bucket.first != nullptr && !stopped_) {
    Task& task = *bucket.first;
    bucket.first = task.next_;
    __builtin_prefetch(task.next_);
    task.scheduled_ = false;
    task.run();
  }
  occupied_[slot / 64] &= ~(std::uint64_t{1} << (slot % 64));
}

}  // namespace attnsim
