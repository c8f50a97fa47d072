// Pending work, by cycle. SystemC drives it (see scheduler_module.h); tests may drain it directly.
#pragma once

#include <array>
#include <bit>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "traces/event.h"

namespace attnsim {

/// Something that can be woken at a cycle. It is queued at most once at a time.
class Task {
 public:
  virtual ~Task() = default;
  virtual void run() = 0;
  bool scheduled() const { return scheduled_; }

 private:
  friend class EventQueue;
  Task* next_ = nullptr;
  bool scheduled_ = false;
};

/// Tasks due in the same cycle run in the order in which they were scheduled.
class EventQueue {
 public:
  Cycle now() const { return now_; }

  /// A cycle in the past means now. Does nothing if the task is already queued.
  void schedule(Task& task, Cycle cycle) {
    if (task.scheduled_) return;
    task.scheduled_ = true;
    if (cycle >= now_ + kHorizon) {
      distant_.emplace(cycle, &task);
    } else {
      append(task, cycle < now_ ? now_ : cycle);
    }
  }
  void call(Cycle cycle, std::function<void()> action);

  /// The next cycle with work; nothing once all is done or `stop` was called.
  std::optional<Cycle> next_cycle() const;
  /// Moves to `cycle`, which must be `next_cycle()`, and runs its tasks and any that they add to it.
  void run_cycle(Cycle cycle);
  void stop() { stopped_ = true; }
  bool stopped() const { return stopped_; }

 private:
  static constexpr Cycle kHorizon = 4096;
  struct Bucket {
    Task* first = nullptr;
    Task* last = nullptr;
  };
  struct Call final : Task {
    EventQueue* queue = nullptr;
    std::function<void()> action;
    void run() override;
  };

  void append(Task& task, Cycle cycle) {
    const std::size_t slot = cycle % kHorizon;
    Bucket& bucket = wheel_[slot];
    task.next_ = nullptr;
    (bucket.first == nullptr ? bucket.first : bucket.last->next_) = &task;
    bucket.last = &task;
    occupied_[slot / 64] |= std::uint64_t{1} << (slot % 64);
  }

  Cycle now_ = 0;
  bool stopped_ = false;
  std::vector<Bucket> wheel_ = std::vector<Bucket>(kHorizon);
  std::array<std::uint64_t, kHorizon / 64> occupied_{};
  std::multimap<Cycle, Task*> distant_;
  std::deque<Call> calls_;
  std::vector<Call*> spare_calls_;
};

inline std::optional<Cycle> EventQueue::next_cycle() const {
  if (stopped_) return std::nullopt;
  for (Cycle cycle = now_; cycle < now_ + kHorizon; cycle += 64 - cycle % 64) {
    const std::uint64_t ahead = occupied_[cycle % kHorizon / 64] >> (cycle % 64);
    if (ahead != 0) return cycle + std::countr_zero(ahead);
  }
  if (distant_.empty()) return std::nullopt;
  return distant_.begin()->first;
}

}  // namespace attnsim
