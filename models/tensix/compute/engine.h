// An in-order queue of tile operations, fed by one TRISC.
#pragma once

#include <deque>

#include "models/tensix/compute/operations.h"
#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

class Engine final : public Task {
 public:
  struct Queued {
    Operation operation;
    Cycle issued;
    trace::SiteId site;
    Clock clock;  ///< The TRISC's, at issue.
  };

  Engine(Coprocessor& coprocessor, AgentId agent) : coprocessor_(coprocessor), clock_(agent) {}

  /// Returns whether the queue has room; if not, the processor sleeps until it has.
  bool await_room(Processor& processor);
  void enqueue(Processor& processor, const Operation& operation);
  /// Another engine has freed or filled something.
  void wake();
  void run() override;

  /// Null when idle.
  const Queued* next() const { return queue_.empty() ? nullptr : &queue_.front(); }
  Unit unit() const { return unit_of(clock_.owner()); }
  Clock& clock() { return clock_; }
  const Clock& clock() const { return clock_; }
  Cycle free_at() const { return free_at_; }
  Cycle busy_cycles() const { return busy_cycles_; }

 private:
  Coprocessor& coprocessor_;
  Clock clock_;
  std::deque<Queued> queue_;
  Processor* feeder_ = nullptr;
  trace::ObjectId queue_object_ = trace::kNone;
  Cycle free_at_ = 0;
  Cycle busy_cycles_ = 0;
};

}  // namespace attnsim::tensix
