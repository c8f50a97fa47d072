// Pending work, by cycle. SystemC drives it (see scheduler_module.h); tests may drain it directly.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <map>
#include <optional>

#include "models/common/recycler.h"
#include "traces/event.h"

namespace attnsim {

inline constexpr Cycle kNever = std::numeric_limits<Cycle>::max();

/// Something that can be woken at a cycle. It is queued at most once at a time.
class Task {
 public:
  /// Unlike a virtual method, it can change with the task's state, and takes one load to find.
  using Action = void (*)(Task&);

  /// The action that calls a method of the derived class.
  template <auto kMethod>
  static void calling(Task& task) {
    call(task, kMethod);
  }

  explicit constexpr Task(Action action) : action_(action) {}
  bool scheduled() const { return next_ != nullptr; }

 protected:
  void set_action(Action action) { action_ = action; }

 private:
  friend class EventQueue;

  template <typename Derived>
  [[gnu::always_inline]] static void call(Task& task, void (Derived::*method)()) {
    (static_cast<Derived&>(task).*method)();
  }

  Action action_;
  Task* next_ = nullptr;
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
    if (!task.scheduled()) schedule_in(task, std::max(cycle, now_) - now_);
  }
  /// The task must not be queued.
  void schedule_in(Task& task, Cycle delay) {
    task.next_ = &end_of_list_;
    if (delay >= kHorizon) [[unlikely]]
      return postpone(task, now_ + delay);
    append(task, now_ + delay);
  }
  void call(Cycle cycle, std::function<void()> action);

  /// The next cycle with work; nothing once all is done or `stop` was called.
  std::optional<Cycle> next_cycle() const;
  /// Runs the tasks of all cycles up to and including `last`, and any that they add to those.
  void run_through(Cycle last = kNever);
  void stop() { stopped_ = true; }
  bool stopped() const { return stopped_; }

 private:
  static constexpr Cycle kHorizon = 4096;
  struct Bucket {
    Task* first = nullptr;
    Task** end = &first;
  };
  struct Call final : Task {
    explicit Call(EventQueue& owner) : Task(calling<&Call::run>), queue(owner) {}
    void run();

    EventQueue& queue;
    std::function<void()> action;
  };

  void postpone(Task& task, Cycle cycle);
  void recall_distant();
  void append(Task& task, Cycle cycle) {
    Bucket& bucket = wheel_[cycle % kHorizon];
    *bucket.end = &task;
    bucket.end = &task.next_;
  }
  void warm_up() const;
  void run_bucket(Bucket& bucket);

  std::array<Bucket, kHorizon> wheel_;
  Cycle now_ = 0;
  Cycle first_distant_ = kNever;
  bool stopped_ = false;
  Task end_of_list_{nullptr};
  std::multimap<Cycle, Task*> distant_;
  Recycler<Call> calls_;
};

/// Calls a method of its owner at a cycle. It costs less than EventQueue::call, but holds one call at a time.
template <typename Owner>
class Alarm final : Task {
 public:
  explicit Alarm(Owner& owner) : Task(nullptr), owner_(owner) {}

  template <auto kMethod>
  void set(EventQueue& queue, Cycle cycle) {
    set_action([](Task& alarm) { (static_cast<Alarm&>(alarm).owner_.*kMethod)(); });
    queue.schedule(*this, cycle);
  }

 private:
  Owner& owner_;
};

}  // namespace attnsim
