// An in-order queue of tile operations, fed by one TRISC.
#pragma once

#include "models/common/ring.h"
#include "models/tensix/compute/operations.h"
#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

class Engine final : public Task {
 public:
  struct Queued {
    Operation operation;
    Cycle issued;
    trace::SiteId site;
  };

  Engine(Coprocessor& coprocessor, World& world, AgentId agent)
      : coprocessor_(coprocessor), world_(world), capacity_(world.spec.engines.queue_operations), clock_(agent) {}

  bool has_room() const { return queue_.size() < capacity_; }
  /// What a processor that finds no room waits for.
  trace::ObjectId queue_object(const Processor& waiter);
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
  World& world_;
  std::uint32_t capacity_;
  Ring<Queued> queue_;
  Processor* feeder_ = nullptr;
  Cycle free_at_ = 0;
  Cycle busy_cycles_ = 0;
  Clock clock_;
  Ring<Clock> issue_clocks_;  ///< The TRISC's, beside `queue_`; empty unless ordering is checked.
  trace::ObjectId queue_object_ = trace::kNone;
};

}  // namespace attnsim::tensix
