#include "models/tensix/program/host_script.h"

#include "models/tensix/compute/coprocessor.h"
#include "models/tensix/memory/access_check.h"

namespace attnsim::tensix {
namespace {

using enum HostStep::Kind;

bool awaits_exit(const HostStep& step) { return step.kind == kWaitExit || step.kind == kRelaunch; }

bool satisfies(const HostStep& step, std::uint32_t value) {
  return step.kind == kWaitEqual ? value == step.value : value >= step.value;
}

}  // namespace

HostScript::HostScript(World& world, Surroundings& surroundings, const std::vector<Core*>& cores)
    : Wakeable(calling<&HostScript::run>),
      world_(world),
      surroundings_(surroundings),
      cores_(cores),
      clock_(world.names.host()) {}

void HostScript::start(const Program& program) {
  program_ = &program;
  next_ = 0;
  world_.emit({.kind = trace::EventKind::kStart, .actor = clock_.owner()});
  for (const HostStep& step : program_->setup) write(step);
  const Clock at_launch = clock_.release();
  for (Core* core : cores_) {
    if (core) core->launch(at_launch);
  }
  world_.queue.schedule(*this, world_.now() + (program.script.empty() ? Cycle{0} : world_.spec.host_access_cycles));
}

bool HostScript::can_take(const HostStep& step) const {
  if (awaits_exit(step)) return core_of(step) == nullptr || core_of(step)->exited();
  if (step.kind == kWrite || step.kind == kCopy || step.kind == kDelay) return true;
  Memory& bytes = l1_of(step).bytes;
  return satisfies(step, bytes.load(step.address).value) ||
         (step.unless_set && bytes.load(*step.unless_set).value != 0);
}

void HostScript::poke() {
  if (waiting_ && !scheduled() && can_take(*waiting_at()))
    world_.queue.schedule(*this, world_.now() + world_.spec.host_access_cycles);
}

trace::Event HostScript::describe_wait(trace::EventKind kind) {
  const HostStep& step = *waiting_at();
  trace::Event event = {.kind = kind, .actor = clock_.owner()};
  if (awaits_exit(step)) {
    event.detail = static_cast<std::uint8_t>(trace::WaitKind::kResource);
    event.object = world_.names.add({trace::ObjectKind::kResource, step.core.name(), "the return of its kernels"});
  } else {
    event.detail = static_cast<std::uint8_t>(step.kind == kWaitEqual ? trace::WaitKind::kWordEquals
                                                                     : trace::WaitKind::kWordAtLeast);
    event.object = l1_of(step).word_object(step.address);
    event.amount = step.value;
    event.value = l1_of(step).bytes.load(step.address).value;
  }
  return event;
}

void HostScript::run() {
  if (waiting_at() == nullptr) return world_.emit({.kind = trace::EventKind::kFinish, .actor = clock_.owner()});
  const HostStep& step = *waiting_at();
  if (!can_take(step)) {
    if (!waiting_) world_.emit(describe_wait(trace::EventKind::kWaitBegin));
    waiting_ = true;
    return (awaits_exit(step) ? core_of(step)->exit_sleepers : l1_of(step).sleepers).add(*this);
  }
  if (waiting_) world_.emit({.kind = trace::EventKind::kWaitEnd, .actor = clock_.owner()});
  waiting_ = false;
  take(step);
  ++next_;
  ++world_.progress;
  world_.queue.schedule(*this,
                        world_.now() + (step.kind == kDelay ? Cycle{step.value} : world_.spec.host_access_cycles));
}

void HostScript::take(const HostStep& step) {
  if (step.kind == kWrite) return write(step);
  if (step.kind == kCopy) {
    return write({.core = step.core, .address = step.address, .words = {l1_of(step).bytes.load(step.value).value}});
  }
  if (step.kind == kWaitEqual || step.kind == kWaitAtLeast) {
    return l1_of(step).publications.acquire(step.address, clock_,
                                            [&](std::uint32_t value) { return satisfies(step, value); });
  }
  if (step.kind == kDelay || core_of(step) == nullptr) return;
  learn_from_exit(*core_of(step));
  if (step.kind == kRelaunch) core_of(step)->launch(clock_.release());
}

void HostScript::learn_from_exits() {
  for (Core* core : cores_) {
    if (core) learn_from_exit(*core);
  }
}

void HostScript::learn_from_exit(const Core& core) {
  for (const auto& processor : core.processors()) clock_.join(processor->clock().release());
  if (core.coprocessor() == nullptr) return;
  for (const Unit trisc : {Unit::kTrisc0, Unit::kTrisc1, Unit::kTrisc2}) {
    clock_.join(core.coprocessor()->engine_of(trisc).clock().release());
  }
}

void HostScript::write(const HostStep& step) {
  ChipMemory& l1 = l1_of(step);
  Payload payload = Payload::of_words(step.words);
  const Stamp stamp = Stamp::of(clock_);
  const Access access = {.kind = AccessKind::kWrite, .is_flag = payload.size <= kFlagBytes, .stamp = stamp};
  check_access(world_, l1, {step.address, std::uint64_t{step.address} + payload.size}, access, clock_);
  MemoryRequest request = {.kind = MemoryRequest::Kind::kWrite,
                           .address = step.address,
                           .bytes = payload.size,
                           .payload = &payload,
                           .publication = Publications::of_write(clock_.release(), stamp),
                           .origin = {.actor = clock_.owner()}};
  l1.serve(request);
}

bool HostScript::writes(CoreCoord core, std::uint32_t address) const {
  const auto covers = [&](const HostStep& step) {
    return step.kind == kWrite && step.core == core &&
           address - step.address < step.words.size() * sizeof(std::uint32_t);
  };
  return std::ranges::any_of(program_->script, covers) || std::ranges::any_of(program_->setup, covers);
}

bool HostScript::awaits(CoreCoord core, std::uint64_t address) const {
  return std::ranges::any_of(program_->script, [&](const HostStep& step) {
    return (step.kind == kWaitEqual || step.kind == kWaitAtLeast) && step.core == core && step.address == address;
  });
}

}  // namespace attnsim::tensix
