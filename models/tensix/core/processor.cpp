#include "models/tensix/core/processor.h"

#include "models/tensix/compute/coprocessor.h"
#include "models/tensix/core/calls/calls.h"
#include "models/tensix/core/checks/hart_faults.h"

namespace attnsim::tensix {

Processor::Processor(Core& core, Unit unit)
    : Wakeable(calling<&Processor::run>),
      world_(core.world()),
      core_(core),
      last_cycle_(std::min(world_.options.stop_at, world_.options.max_cycles)),
      agent_(agent_of(core.index(), unit)),
      unit_(unit),
      idleness_(world_),
      clock_(agent_) {
  calls_ = std::make_unique<Calls>(*this);
}

Processor::~Processor() = default;

BufferCalls& Processor::buffers() const { return calls_->buffers; }
const WordCalls& Processor::words() const { return calls_->words; }
NocCalls& Processor::noc() const { return calls_->noc; }

void Processor::start(const Image& image, const Clock& host) {
  first_site_ = world().names.first_site_of(image);
  if (hart_) account_.end_launch(hart_->time());
  const RiscvSpec& spec = world().spec.riscv;
  const Cycle begin = world().now() + world().jitter.start_delay();
  account_.begin_launch(begin);
  hart_.emplace(image, spec, is_trisc() ? spec.trisc_ram_bytes : spec.mover_ram_bytes, begin);
  if (world_.check_ordering) clock_.join(host);
  if (is_trisc()) {
    engine_ = &core_.coprocessor()->engine_of(unit_);
    engine_->attach(*this);
  }
  calls_->buffers.reset();
  calls_->compute.reset();
  polls_.reset();
  progressed();
  state_ = State::kRunning;
  at_trap_ = false;
  world().emit({.kind = trace::EventKind::kStart, .actor = agent()});
  world().queue.schedule(*this, begin);
}

[[gnu::flatten]] void Processor::run() {
  if (state_ == State::kWaiting) {
    state_ = State::kRunning;
    hart_->stall_until(world().now());
  }
  while (true) {
    if (!at_trap_ && !run_to_trap()) return;
    at_trap_ = !calls_->serve_trap();
    if (at_trap_) return;
  }
}

bool Processor::run_to_trap() {
  const Cycle cycle = hart_->time();
  const std::uint64_t instruction = hart_->instructions();
  const bool is_far_from_limits =
      idleness_.surely_allows(instruction + Hart::kLongestSprint) && cycle + Hart::kLongestSprint <= last_cycle_;
  if (is_far_from_limits && hart_->sprint()) [[likely]]
    return true;
  return run_to_trap_or_limit(cycle, instruction);
}

[[gnu::noinline, gnu::flatten]] bool Processor::run_to_trap_or_limit(Cycle from_cycle, std::uint64_t from_instruction) {
  for (;; from_cycle = hart_->time(), from_instruction = hart_->instructions()) {
    const std::uint64_t idle_end = idleness_.deadline();
    const std::uint64_t in_time =
        std::min<std::uint64_t>(last_cycle_ - std::min(last_cycle_, from_cycle), idleness_.limit()) + 1;
    // After a wait, at least one instruction runs whatever the budget, so that the load that waited is made again.
    const std::uint64_t at_least = account_.is_waiting() ? from_instruction + 1 : 0;
    const Hart::Stop stop = hart_->run(std::max(at_least, std::min(idle_end, from_instruction + in_time)));
    if (stop == Hart::Stop::kTrap) return true;
    const bool runs_on =
        stop == Hart::Stop::kBudget && hart_->instructions() >= idle_end ? check_idleness() : handle(stop);
    if (!runs_on) return false;
  }
}

bool Processor::handle(Hart::Stop stop) {
  switch (stop) {
    case Hart::Stop::kBudget: return in_step();
    case Hart::Stop::kLoad:
    case Hart::Stop::kStore:
      if (!in_step()) return false;
      idleness_.note_poll();
      return stop == Hart::Stop::kLoad ? calls_->words.load() : calls_->words.store();
    case Hart::Stop::kUndefinedUse:
    case Hart::Stop::kMisaligned: report_hart_fault(*this, stop); return true;
    default:
      if (!in_step()) return false;
      report_hart_fault(*this, stop);
      halt();
      return false;
  }
}

[[gnu::noinline]] void Processor::finish() {
  state_ = State::kFinished;
  calls_->debug.flush();
  calls_->noc.on_exit();
  world().emit({.kind = trace::EventKind::kFinish, .actor = agent(), .site = last_call_});
  core_.exit_sleepers.poke();
}

[[gnu::noinline]] void Processor::halt() {
  state_ = State::kHalted;
  calls_->debug.flush();
}

[[gnu::noinline]] bool Processor::check_idleness() {
  if (idleness_.may_be_waiting()) {
    if (!in_step()) return false;
    if (idleness_.restart_if_others_progressed(hart_->instructions())) return true;
  }
  report_hart_fault(*this, Hart::Stop::kBudget);
  world().gave_up_on_a_loop = true;
  halt();
  return false;
}

[[gnu::noinline, gnu::flatten]] void Processor::begin_wait() {
  state_ = State::kWaiting;
  awaits_room_ = false;
  if (account_.is_waiting()) return;
  account_.begin_wait(hart_->time());
  world().emit({.kind = trace::EventKind::kWaitBegin,
                .detail = static_cast<std::uint8_t>(wait_.kind),
                .actor = agent(),
                .site = origin().site,
                .object = wait_.object,
                .amount = wait_.wanted,
                .value = wait_.present ? wait_.present() : 0});
}

bool Processor::await_room() {
  if (engine_->has_room()) {
    account_.end_wait(Activity::kEngineWait, hart_->time());
    return true;
  }
  if (!awaits_room_) [[unlikely]]
    describe_engine_wait();
  state_ = State::kWaiting;
  account_.begin_wait(hart_->time());
  return false;
}

[[gnu::noinline]] void Processor::describe_engine_wait() {
  wait_ = {.activity = Activity::kEngineWait, .object = engine_->queue_object(), .unit = engine_->unit()};
  awaits_room_ = true;
}

[[gnu::noinline, gnu::flatten]] void Processor::account_for_wait() {
  const Cycle cycles = account_.end_wait(wait_.activity, hart_->time());
  if (wait_.kind == trace::WaitKind::kData && !wait_.buffer->was_pushed_by(Unit::kTrisc2))
    account_.input_wait += cycles;
  world().emit({.kind = trace::EventKind::kWaitEnd, .actor = agent()});
}

void Processor::poke() {
  if (state_ != State::kWaiting || scheduled()) return;
  if (!awaits_room_) return wake_if_ready();
  if (engine_->has_room()) world().queue.schedule_in(*this, 0);
}

[[gnu::noinline, gnu::flatten]] void Processor::wake_if_ready() {
  if (!ready_()) return;
  const bool spins_in_library = at_trap_;
  world().queue.schedule_in(*this, spins_in_library ? world().spec.library.poll_cycles : Cycle{0});
}

[[gnu::noinline]] void Processor::arm_deadline() {
  core_.l1().sleepers.add(*this);
  if (deadline_ || hart_->argument(3) == 0) return;
  deadline_ = world().now() + hart_->argument(3);
  world().queue.call(*deadline_, [this] { poke(); });
}

[[gnu::noinline]] bool Processor::must_abandon() const {
  return core_.l1().bytes.load(hart_->argument(2)).value != 0 || (deadline_ && world().now() >= *deadline_);
}

[[gnu::noinline]] Processor::Outcome Processor::conclude_stoppable(bool ready) {
  deadline_.reset();
  if (core_.l1().bytes.load(hart_->argument(2)).value == 0) return ready ? Outcome::kReady : Outcome::kAbandoned;
  core_.l1().publications.acquire(hart_->argument(2), clock_);
  return Outcome::kAbandoned;
}

[[gnu::noinline]] trace::SiteId Processor::site_of_caller() const {
  std::uint32_t pc = hart_->pc();
  for (auto call = hart_->calls().rbegin(); hart_->image().is_runtime(pc) && call != hart_->calls().rend(); ++call)
    pc = *call;
  const bool in_code = (pc - ATTNSIM_CODE_BASE) / 4 < hart_->image().code().size();
  return in_code ? site_of(pc) : last_call_;
}

std::vector<std::uint32_t> Processor::awaited_words() const {
  if (at_trap_) return {hart_->argument(0) & ~3U};
  std::vector<std::uint32_t> words;
  for (const PollDetector::Reading& reading : polls_.readings()) {
    if (reading.address) words.push_back(*reading.address);
  }
  return words;
}

std::vector<trace::SiteId> Processor::call_stack() const {
  std::vector<trace::SiteId> sites;
  if (!hart_->image().is_runtime(hart_->pc())) sites.push_back(origin().site);
  for (auto call = hart_->calls().rbegin(); call != hart_->calls().rend(); ++call) sites.push_back(site_of(*call));
  return sites;
}

TimeSplit Processor::time_split(Cycle end) const {
  return account_.split(state_ == State::kWaiting ? std::max(end, hart_->time()) : hart_->time(), wait_.activity);
}

}  // namespace attnsim::tensix
