// Pending work, by cycle. SystemC drives it (see scheduler_module.h); tests may drain it directly.
#pragma once

#include <algorithm>
#include <array>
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
  EventQueue() = default;
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;

  Cycle now() const { return now_; }

  /// A cycle in the past means now. Does nothing if the task is already queued.
  void schedule(Task& task, Cycle cycle) {
    if (task.scheduled_) return;
    schedule_in(task, cycle - std::min(cycle, now_));
  }
  /// The task must not be queued.
  void schedule_in(Task& task, Cycle delay) {
    task.scheduled_ = true;
    if (delay >= kHorizon) [[unlikely]]
      return postpone(task, now_ + delay);
    append(task, now_ + delay);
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
    Task** end = &first;
  };
  struct Call final : Task {
    EventQueue* queue = nullptr;
    std::function<void()> action;
    void run() override;
  };

  void postpone(Task& task, Cycle cycle);
  void append(Task& task, Cycle cycle) {
    Bucket& bucket = wheel_[cycle % kHorizon];
    task.next_ = nullptr;
    *bucket.end = &task;
    bucket.end = &task.next_;
    occupied_[cycle % kHorizon] = true;
  }

  Cycle now_ = 0;
  bool stopped_ = false;
  std::array<Bucket, kHorizon> wheel_;
  std::array<bool, kHorizon> occupied_{};  ///< Quicker to search than the wheel.
  std::multimap<Cycle, Task*> distant_;
  std::deque<Call> calls_;
  std::vector<Call*> spare_calls_;
};

/// Calls a method of its owner at a cycle. It costs less than EventQueue::call, but holds one call at a time.
template <typename Owner>
class Alarm final : public Task {
 public:
  explicit Alarm(Owner& owner) : owner_(owner) {}

  template <void (Owner::*kMethod)()>
  void set(EventQueue& queue, Cycle cycle) {
    call_ = [](Owner& owner) { (owner.*kMethod)(); };
    queue.schedule(*this, cycle);
  }

 private:
  void run() override { call_(owner_); }

  Owner& owner_;
  void (*call_)(Owner&) = nullptr;
};

}  // namespace attnsim
