// One RISC-V processor in the simulation: it runs its hart, keeps it in step with simulated time, and blocks and wakes
// it. The class Calls serves its traps. A call that must wait is simply made again after the wake-up.
#pragma once

#include "models/tensix/core/checks/idle_watch.h"
#include "models/tensix/core/checks/poll_detector.h"
#include "models/tensix/core/core.h"
#include "models/tensix/core/time_account.h"

namespace attnsim::tensix {

class BufferCalls;
class Calls;
class WordCalls;
class Engine;
class NocCalls;

class Processor final : public Wakeable, public Sleeper {
 public:
  enum class State : std::uint8_t { kRunning, kWaiting, kFinished, kHalted };
  enum class Outcome : std::uint8_t { kBlocked, kReady, kAbandoned };

  Processor(Core& core, Unit unit);
  ~Processor() override;

  void start(const Image& image, const Clock& host);
  void poke() override;

  State state() const { return state_; }
  /// What it waits for. Valid while its state is kWaiting.
  const Wait& wait() const { return wait_; }
  /// The addresses of the words in L1 that it waits on, if its wait is for words.
  std::vector<std::uint32_t> awaited_words() const;
  /// When it finished, halted or began to wait; or how far it has run.
  Cycle last_active() const { return std::min(account_.waiting_since(), hart_->time()); }
  /// Its time up to `end`, or up to its own end if that came first.
  TimeSplit time_split(Cycle end) const;
  /// The part of its buffer wait that was spent on pages that a data mover fills.
  Cycle input_wait() const { return account_.input_wait; }
  /// The sites of the instruction at hand and of the calls around it, innermost first.
  std::vector<trace::SiteId> call_stack() const;

  Core& core() const { return core_; }
  World& world() const { return world_; }
  Unit unit() const { return unit_; }
  AgentId agent() const { return agent_; }
  bool is_trisc() const { return unit_ >= Unit::kTrisc0; }
  std::uint32_t pointer_unit_bytes() const { return is_trisc() ? 16 : 1; }
  Hart& hart() { return *hart_; }
  const Hart& hart() const { return *hart_; }
  Clock& clock() { return clock_; }
  PollDetector& polls() { return polls_; }
  BufferCalls& buffers() const;
  const WordCalls& words() const;
  NocCalls& noc() const;
  /// The engine that a TRISC feeds. Null on a data mover.
  Engine* engine() const { return engine_; }

  /// The site of the trap being served, or else of the one before.
  trace::SiteId last_call() const { return last_call_; }
  /// Where the processor stands: the present instruction or, inside the runtime, the kernel's call that led there.
  Origin origin() const { return {agent(), hart_->is_in_kernel() ? site_of(hart_->pc()) : site_of_caller()}; }
  trace::SiteId site_of(std::uint32_t pc) const { return first_site_ + (pc - ATTNSIM_CODE_BASE) / 4; }

  /// Raises a finding at the instruction at hand, at the processor's own time, which may be ahead of the chip's.
  template <typename Describe>
  void raise(FindingKind kind, Describe describe) const {
    world_.raise_at(std::max(world_.now(), hart_->time()), kind, origin(), describe);
  }

  /// Returns whether `ready()` holds; if not, the processor sleeps until it does, as `describe()` says.
  template <typename Ready, typename Describe>
  bool await(Ready ready, Describe describe) {
    if (!ready()) {
      block(ready, describe);
      return false;
    }
    end_wait();
    return true;
  }

  /// As `await`, for traps whose third and fourth arguments, if present, are a stop word and a time limit.
  template <typename Ready, typename Describe>
  Outcome await_stoppably(Ready ready, Describe describe) {
    if (hart_->argument_count() < 4) return await(ready, describe) ? Outcome::kReady : Outcome::kBlocked;
    arm_deadline();
    if (!await([this, ready] { return ready() || must_abandon(); }, describe)) return Outcome::kBlocked;
    return conclude_stoppable(ready());
  }

  /// As `await`, for room in the engine's queue. A TRISC does this for nearly every operation, so it is not traced.
  bool await_room();

  /// To be called before reading shared state. If the loop around it provably only polls, sleeps and returns true.
  template <typename Describe>
  bool sleeps_in_poll(Describe describe) {
    if (!polls_.repeats(*hart_)) {
      end_wait();
      return false;
    }
    block([this] { return polls_.anything_changed(); }, describe);
    return true;
  }
  /// Whether the chip has caught up with the hart's time. If not, the processor is woken again when it has.
  bool in_step() {
    if (hart_->time() <= world_.now()) return true;
    world_.queue.schedule(*this, hart_->time());
    return false;
  }

  /// Notes that a trap is being served.
  void note_call() {
    idleness_.note_poll();
    last_call_ = origin().site;
  }
  /// Notes that the processor did something that an endless loop would not keep doing.
  void progressed() { idleness_.note_progress(hart_->instructions()); }
  /// Ends the kernel, which has returned.
  void finish();
  /// Stops the processor for good, after a fault that it cannot run past.
  void halt();

 private:
  template <typename Ready, typename Describe>
  void block(Ready ready, Describe describe) {
    wait_ = describe();
    ready_ = ready;
    begin_wait();
  }
  void run();
  void begin_wait();
  void end_wait() {
    if (account_.is_waiting()) account_for_wait();
  }
  void account_for_wait();
  void describe_engine_wait();
  void wake_if_ready();
  void arm_deadline();
  bool must_abandon() const;
  Outcome conclude_stoppable(bool ready);

  /// Each of the following steps returns whether the processor runs on.
  bool run_to_trap();
  bool run_to_trap_or_limit(Cycle from_cycle, std::uint64_t from_instruction);
  bool handle(Hart::Stop stop);
  bool check_idleness();
  trace::SiteId site_of_caller() const;

  // Which processor it is.
  World& world_;
  Core& core_;
  Engine* engine_ = nullptr;
  std::unique_ptr<Calls> calls_;
  Cycle last_cycle_;  ///< The run ends here at the latest.
  AgentId agent_;
  Unit unit_;

  // Its kernel, and how far that has got.
  State state_ = State::kFinished;
  bool at_trap_ = false;      ///< The hart has stopped at a call that is yet to be served.
  bool awaits_room_ = false;  ///< The last wait was for room in the engine's queue, so `ready_` is not used.
  trace::SiteId first_site_ = 0;
  trace::SiteId last_call_ = trace::kNone;
  IdleWatch idleness_;
  TimeAccount account_;
  std::optional<Hart> hart_;
  Clock clock_;

  // Its wait.
  std::function<bool()> ready_;
  Wait wait_;
  std::optional<Cycle> deadline_;
  PollDetector polls_;
};

}  // namespace attnsim::tensix
