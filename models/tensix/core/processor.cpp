#include "models/tensix/core/processor.h"

#include <numeric>

#include "models/tensix/compute/compute_calls.h"
#include "models/tensix/compute/coprocessor.h"
#include "models/tensix/core/buffer_calls.h"
#include "models/tensix/core/debug_calls.h"
#include "models/tensix/core/hart_faults.h"
#include "models/tensix/core/noc_calls.h"
#include "models/tensix/core/tensor_calls.h"
#include "models/tensix/core/word_calls.h"

namespace attnsim::tensix {
namespace {

/// A load or call costs the simulator about as much as this many instructions, and counts so against the idle limit.
constexpr std::uint64_t kInstructionsPerPoll = 16;

/// After so many cycles, the other cores have pushed this one's state out of the host's cache.
constexpr Cycle kLongSleep = 1000;

}  // namespace

struct Processor::Calls {
  explicit Calls(Processor& processor)
      : compute(processor, buffers), buffers(processor), noc(processor), words(processor), debug(processor) {}

  ComputeCalls compute;
  BufferCalls buffers;
  NocCalls noc;
  WordCalls words;
  DebugCalls debug;
};

Processor::Processor(Core& core, Unit unit)
    : Task(calling<&Processor::run>),
      unit_(unit),
      world_(core.world()),
      least_idle_limit_(world_.options.max_idle_instructions / 100 + 1),
      last_cycle_(std::min(world_.options.stop_at, world_.options.max_cycles)),
      agent_(agent_of(core.index(), unit)),
      core_(core),
      clock_(agent_) {
  calls_ = std::make_unique<Calls>(*this);
}

Processor::~Processor() = default;

BufferCalls& Processor::buffers() const { return calls_->buffers; }
const WordCalls& Processor::words() const { return calls_->words; }
NocCalls& Processor::noc() const { return calls_->noc; }

void Processor::start(const Image& image, const Clock& host) {
  first_site_ = world().names.first_site_of(image);
  if (hart_) earlier_launches_ += hart_->time() - started_at_;
  const RiscvSpec& spec = world().spec.riscv;
  started_at_ = world().now() + world().jitter.start_delay();
  hart_.emplace(image, spec, is_trisc() ? spec.trisc_ram_bytes : spec.mover_ram_bytes, started_at_);
  if (world_.check_ordering) clock_.join(host);
  if (is_trisc()) {
    engine_ = &core_.coprocessor()->engine_of(unit_);
    engine_->attach(*this);
  }
  calls_->buffers.reset();
  calls_->compute.reset();
  polls_.reset();
  footprint_.forget();
  progressed();
  state_ = State::kRunning;
  at_trap_ = false;
  world().emit({.kind = trace::EventKind::kStart, .actor = agent()});
  world().queue.schedule(*this, started_at_);
}

[[gnu::flatten]] void Processor::run() {
  if (state_ == State::kWaiting) {
    state_ = State::kRunning;
    hart_->stall_until(world().now());
  }
  while (true) {
    if (!at_trap_ && !run_to_trap()) return;
    at_trap_ = !trap();
    if (at_trap_) return;
  }
}

bool Processor::run_to_trap() {
  const Cycle cycle = hart_->time();
  const std::uint64_t instruction = hart_->instructions();
  const std::uint64_t idle = instruction - idle_since_instruction_ + idle_polls_ * kInstructionsPerPoll;
  const bool is_far_from_limits =
      idle + Hart::kLongestSprint <= least_idle_limit_ && cycle + Hart::kLongestSprint <= last_cycle_;
  if (is_far_from_limits && hart_->sprint()) [[likely]]
    return true;
  return run_to_trap_or_limit(cycle, instruction);
}

[[gnu::noinline, gnu::flatten]] bool Processor::run_to_trap_or_limit(Cycle from_cycle, std::uint64_t from_instruction) {
  for (;; from_cycle = hart_->time(), from_instruction = hart_->instructions()) {
    const std::uint64_t charged = std::min(idle_limit(), idle_polls_ * kInstructionsPerPoll);
    const std::uint64_t idle_end = idle_since_instruction_ + idle_limit() - charged;
    const std::uint64_t in_time = std::min(last_cycle_ - std::min(last_cycle_, from_cycle), idle_limit()) + 1;
    // A load that is made again after a wait must be reached, whatever the budget.
    const std::uint64_t at_least = waiting_since_ != kNever ? from_instruction + 1 : 0;
    const Hart::Stop stop = hart_->run(std::max(at_least, std::min(idle_end, from_instruction + in_time)));
    if (stop == Hart::Stop::kTrap) return true;
    const bool runs_on =
        stop == Hart::Stop::kBudget && hart_->instructions() >= idle_end ? check_idleness() : handle(stop);
    if (!runs_on) return false;
  }
}

bool Processor::in_step() {
  if (hart_->time() <= world().now()) return true;
  world().queue.schedule(*this, hart_->time());
  return false;
}

bool Processor::handle(Hart::Stop stop) {
  switch (stop) {
    case Hart::Stop::kBudget: return in_step();
    case Hart::Stop::kLoad:
    case Hart::Stop::kStore:
      if (!in_step()) {
        if (stop == Hart::Stop::kLoad) warm_up_load();
        return false;
      }
      ++idle_polls_;
      ++world().idle_polls;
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

void Processor::begin_call() {
  ++idle_polls_;
  ++world().idle_polls;
  last_call_ = origin().site;
  if (world_.check_ordering) calls_->words.end_run_of_stores();
}

bool Processor::trap() {
  const std::uint32_t service = hart_->service();
  if (engine_ == nullptr || service < ATTNSIM_SET_MODE || service >= ATTNSIM_MAILBOX_WRITE) return serve(service);
  // Work for an engine is queued with its time of issue, so the processor need not stop for it.
  begin_call();
  polls_.reset();
  if (!await_room()) return false;
  calls_->compute.queue_work(service);
  hart_->stall_until(hart_->time() + world().jitter.delay());
  return true;
}

[[gnu::noinline, gnu::flatten]] bool Processor::serve(std::uint32_t service) {
  const bool only_queues = is_trisc() && (service == ATTNSIM_CB_PUSH || service == ATTNSIM_CB_POP);
  if (!only_queues && !in_step()) {
    if (world_.check_ordering && service >= ATTNSIM_CB_RESERVE && service < ATTNSIM_WAIT_EQUAL)
      calls_->buffers.warm_up();
    return false;
  }
  if (service == ATTNSIM_EXIT) {
    finish();
    return false;
  }
  begin_call();
  bool done = false;
  if (service >= ATTNSIM_SET_MODE) {
    done = calls_->compute.use_mailbox(service);
  } else if (service >= ATTNSIM_NOC_READ) {
    done = calls_->noc.serve(service);
  } else if (service >= ATTNSIM_WAIT_EQUAL) {
    done = calls_->words.serve(service);
  } else if (service >= ATTNSIM_CB_RESERVE) {
    done = calls_->buffers.serve(service);
  } else if (service == ATTNSIM_PAGE_BYTES) {
    tell_page_bytes(*this);
    return true;
  } else {
    done = calls_->debug.serve(service);
  }
  const bool only_asks =
      service == ATTNSIM_CB_CAN_WAIT || service == ATTNSIM_CB_CAN_RESERVE || service == ATTNSIM_NOC_IS_DONE;
  if (only_asks) return done;
  polls_.reset();
  if (done) hart_->stall_until(hart_->time() + world().jitter.delay());
  return done && state_ == State::kRunning;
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

/// When many processors loop, the first uses up the patience of all, so that the answer still comes in seconds.
std::uint64_t Processor::idle_limit() const {
  const std::uint64_t limit = world().options.max_idle_instructions;
  const bool impatient = world().gave_up_on_a_loop || world().idle_polls * kInstructionsPerPoll > 4 * limit;
  return impatient ? least_idle_limit_ : limit;
}

[[gnu::noinline]] bool Processor::check_idleness() {
  // A loop that looks at shared state may be waiting for others, who may well be getting somewhere.
  const bool looks_around = idle_polls_ * kInstructionsPerPoll * 1000 > idle_limit();
  if (looks_around && !in_step()) return false;
  if (looks_around && progress_seen_ != world().progress) {
    progress_seen_ = world().progress;
    idle_since_instruction_ = hart_->instructions();
    idle_polls_ = 0;
    return true;
  }
  report_hart_fault(*this, Hart::Stop::kBudget);
  world().gave_up_on_a_loop = true;
  halt();
  return false;
}

[[gnu::noinline, gnu::flatten]] void Processor::begin_wait() {
  state_ = State::kWaiting;
  awaits_room_ = false;
  if (waiting_since_ != kNever) return;
  waiting_since_ = hart_->time();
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
    // With no branch, since a wait for room is as likely as not.
    room_wait_ += hart_->time() - std::min(waiting_since_, hart_->time());
    waiting_since_ = kNever;
    return true;
  }
  if (!awaits_room_) [[unlikely]]
    describe_engine_wait();
  state_ = State::kWaiting;
  waiting_since_ = std::min(waiting_since_, hart_->time());
  return false;
}

[[gnu::noinline]] void Processor::describe_engine_wait() {
  wait_ = {.activity = Activity::kEngineWait, .object = engine_->queue_object(), .unit = engine_->unit()};
  awaits_room_ = true;
}

[[gnu::noinline, gnu::flatten]] void Processor::account_for_wait() {
  const Cycle cycles = hart_->time() - std::exchange(waiting_since_, kNever);
  waited_[static_cast<std::size_t>(wait_.activity)] += cycles;
  if (wait_.kind == trace::WaitKind::kData && !wait_.buffer->was_pushed_by(Unit::kTrisc2)) input_wait_ += cycles;
  world().emit({.kind = trace::EventKind::kWaitEnd, .actor = agent()});
}

void Processor::poke() {
  if (state_ != State::kWaiting || scheduled()) return;
  if (!awaits_room_) return wake_if_ready();
  if (engine_->has_room()) world().queue.schedule_in(*this, 0);
}

[[gnu::noinline, gnu::flatten]] void Processor::wake_if_ready() {
  if (!ready_()) return;
  if (!is_trisc() || (unit_ == Unit::kTrisc0 && world().now() > waiting_since_ + kLongSleep)) warm_up();
  const bool spins_in_library = at_trap_;
  world().queue.schedule_in(*this, spins_in_library ? world().spec.library.poll_cycles : 0);
}

[[gnu::noinline]] void Processor::add_to(Footprint& footprint) const {
  footprint.add_through(*static_cast<const Task*>(this), core_);
  hart_->add_to(footprint);
  // The math thread seldom waits for anything but room.
  if (unit_ != Unit::kTrisc1) footprint.add_through(ready_, input_wait_);
  if (world_.check_ordering) {
    footprint.add(clock_);
    footprint.add(&calls_->words, kHostLineBytes);
  }
  calls_->buffers.add_to(footprint);
  if (is_trisc()) return footprint.add(calls_->compute);
  calls_->noc.add_to(footprint);
  core_.l1().add_regions_to(footprint);
  // Address generators read this line.
  footprint.add(hart_->firmware().dram_banks);
}

void Processor::warm_up_load() const {
  hart_->warm_up_load();
  prefetch(&polls_, sizeof polls_);
  prefetch(&calls_->words);
}

void Processor::warm_up() {
  footprint_.warm_up([this] {
    core_.l1().add_to(footprint_);
    is_trisc() ? core_.add_compute_to(footprint_) : add_to(footprint_);
  });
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
  TimeSplit split = waited_;
  const Cycle until = state_ == State::kWaiting ? std::max(end, hart_->time()) : hart_->time();
  split[static_cast<std::size_t>(Activity::kEngineWait)] = room_wait_;
  if (waiting_since_ != kNever) split.at(static_cast<std::size_t>(wait_.activity)) += until - waiting_since_;
  split[0] = earlier_launches_ + until - started_at_ - std::accumulate(split.begin(), split.end(), Cycle{0});
  return split;
}

}  // namespace attnsim::tensix
