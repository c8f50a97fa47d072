#include "models/common/event_queue.h"

#include <cstring>
#include <utility>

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

void EventQueue::postpone(Task& task, Cycle cycle) { distant_.emplace(cycle, &task); }

std::optional<Cycle> EventQueue::next_cycle() const {
  if (stopped_) return std::nullopt;
  const bool* present = &occupied_[now_ % kHorizon];
  if (!*present && occupied_[(now_ + 1) % kHorizon]) return now_ + 1;
  const void* found = std::memchr(present, 1, occupied_.end() - present);
  if (found == nullptr) found = std::memchr(occupied_.data(), 1, present - occupied_.data());
  if (found != nullptr) return now_ + static_cast<Cycle>(static_cast<const bool*>(found) - present) % kHorizon;
  if (distant_.empty()) return std::nullopt;
  return distant_.begin()->first;
}

void EventQueue::run_cycle(Cycle cycle) {
  Heartbeat::stop_if_asked();
  Heartbeat::cycle.store(cycle, std::memory_order_relaxed);
  now_ = cycle;
  while (!distant_.empty() && distant_.begin()->first < now_ + kHorizon) {
    append(*distant_.begin()->second, distant_.begin()->first);
    distant_.erase(distant_.begin());
  }
  Bucket& bucket = wheel_[cycle % kHorizon];
  // What the tasks add to this cycle makes a new list, which runs after theirs.
  while (Task* next = std::exchange(bucket.first, nullptr)) {
    bucket.end = &bucket.first;
    while (next != nullptr && !stopped_) {
      Task& task = *std::exchange(next, next->next_);
      __builtin_prefetch(next);
      task.scheduled_ = false;
      task.run();
    }
  }
  occupied_[cycle % kHorizon] = false;
}

}  // namespace attnsim
