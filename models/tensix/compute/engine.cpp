#include "models/tensix/compute/engine.h"

#include "models/tensix/compute/coprocessor.h"

namespace attnsim::tensix {

bool Engine::await_room(Processor& processor) {
  feeder_ = &processor;
  const std::size_t capacity = processor.world().spec.engines.queue_operations;
  return processor.await([this, capacity] { return queue_.size() < capacity; },
                         [&] {
                           if (queue_object_ == trace::kNone) {
                             queue_object_ = processor.world().names.add(
                                 {trace::ObjectKind::kResource, processor.core().coord().name(),
                                  "room in the queue of the " + std::string(name_of(unit())) + " engine"});
                           }
                           return Wait{.activity = Activity::kEngineWait, .object = queue_object_, .unit = unit()};
                         });
}

void Engine::enqueue(Processor& processor, const Operation& operation) {
  queue_.push_back({operation, processor.hart().time(), processor.origin().site, processor.clock().release()});
  if (queue_.size() == 1) wake();
}

void Engine::wake() {
  if (queue_.empty() || scheduled()) return;
  const Queued& first = queue_.front();
  if (const std::optional<Cycle> ready = coprocessor_.ready_at(first.operation)) {
    coprocessor_.world().queue.schedule(*this, std::max({*ready, first.issued, free_at_}));
  }
}

void Engine::run() {
  World& world = coprocessor_.world();
  const Queued& first = queue_.front();
  // The other engines leave what this one waits for alone, except for the vector unit, which two of them share.
  if (coprocessor_.ready_at(first.operation).value_or(0) > world.now()) return wake();
  clock_.join(first.clock);
  const Cycle cycles = coprocessor_.execute(*this, first);
  free_at_ = world.now() + cycles;
  busy_cycles_ += cycles;
  queue_.pop_front();
  coprocessor_.wake_engines();
  feeder_->poke();
}

}  // namespace attnsim::tensix
