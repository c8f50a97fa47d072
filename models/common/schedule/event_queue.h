// Pending work, by cycle. SystemC drives it (see scheduler_module.h); tests may drain it directly.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <map>
#include <optional>

#include "models/common/schedule/recycler.h"
#include "traces/events/event.h"

namespace attnsim {

inline constexpr Cycle kNever = std::numeric_limits<Cycle>::max();

/// Something that can be woken at a cycle. It is queued at most once at a time.
class Wakeable {
 public:
  /// The function that runs when a Wakeable is woken. Unlike a virtual method, a state machine can change it from step
  /// to step.
  using Action = void (*)(Wakeable&);

  /// The action that calls a method of the derived class.
  template <auto kMethod>
  static void calling(Wakeable& wakeable) {
    call(wakeable, kMethod);
  }

  explicit constexpr Wakeable(Action action) : action_(action) {}
  bool scheduled() const { return next_ != nullptr; }

 protected:
  void set_action(Action action) { action_ = action; }

 private:
  friend class EventQueue;

  template <typename Derived>
  [[gnu::always_inline]] static void call(Wakeable& wakeable, void (Derived::*method)()) {
    (static_cast<Derived&>(wakeable).*method)();
  }

  Action action_;
  Wakeable* next_ = nullptr;
};

/// Wakeables due in the same cycle run in the order in which they were scheduled.
class EventQueue {
 public:
  EventQueue() = default;
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;

  Cycle now() const { return now_; }

  /// Wakes `wakeable` at `cycle`, or now if that is past. Does nothing if it is already queued.
  void schedule(Wakeable& wakeable, Cycle cycle) {
    if (!wakeable.scheduled()) schedule_in(wakeable, std::max(cycle, now_) - now_);
  }
  /// As `schedule`, for a wakeable that is known not to be queued.
  void schedule_in(Wakeable& wakeable, Cycle delay) {
    wakeable.next_ = &end_of_list_;
    if (delay >= kHorizon) [[unlikely]]
      return postpone(wakeable, now_ + delay);
    append(wakeable, now_ + delay);
  }
  void call(Cycle cycle, std::function<void()> action);

  /// The next cycle with work; nothing once all is done or `stop` was called.
  std::optional<Cycle> next_cycle() const;
  /// Runs the work of all cycles up to and including `last`, including what that work adds to those cycles.
  void run_through(Cycle last = kNever);
  void stop() { stopped_ = true; }
  bool stopped() const { return stopped_; }

 private:
  static constexpr Cycle kHorizon = 4096;
  struct Bucket {
    Wakeable* first = nullptr;
    Wakeable** end = &first;
  };
  struct Call final : Wakeable {
    explicit Call(EventQueue& owner) : Wakeable(calling<&Call::run>), queue(owner) {}
    void run();

    EventQueue& queue;
    std::function<void()> action;
  };

  void postpone(Wakeable& wakeable, Cycle cycle);
  void recall_distant();
  void append(Wakeable& wakeable, Cycle cycle) {
    Bucket& bucket = wheel_[cycle % kHorizon];
    *bucket.end = &wakeable;
    bucket.end = &wakeable.next_;
  }
  void prefetch_coming_cycles() const;
  void run_bucket(Bucket& bucket);

  std::array<Bucket, kHorizon> wheel_;
  Cycle now_ = 0;
  Cycle first_distant_ = kNever;
  bool stopped_ = false;
  Wakeable end_of_list_{nullptr};
  std::multimap<Cycle, Wakeable*> distant_;
  Recycler<Call> calls_;
};

/// Calls a method of its owner at a cycle. It costs less than EventQueue::call, but holds one call at a time.
template <typename Owner>
class Alarm final : Wakeable {
 public:
  explicit Alarm(Owner& owner) : Wakeable(nullptr), owner_(owner) {}

  template <auto kMethod>
  void set(EventQueue& queue, Cycle cycle) {
    set_action([](Wakeable& alarm) { (static_cast<Alarm&>(alarm).owner_.*kMethod)(); });
    queue.schedule(*this, cycle);
  }

 private:
  Owner& owner_;
};

}  // namespace attnsim
