// One RISC-V processor in the simulation: it runs its hart, keeps it in step with simulated time, blocks and wakes
// it, and hands each trap to the calls that serve it. A call that must wait is simply made again after the wake-up.
#pragma once

#include "models/tensix/core/core.h"
#include "models/tensix/core/poll_detector.h"
#include "models/tensix/core/wait.h"

namespace attnsim::tensix {

class BufferCalls;
class WordCalls;
class Engine;
class NocCalls;

class alignas(64) Processor final : public Task, public Sleeper {
 public:
  enum class State : std::uint8_t { kRunning, kWaiting, kFinished, kHalted };
  enum class Outcome : std::uint8_t { kBlocked, kReady, kAbandoned };

  Processor(Core& core, Unit unit);
  ~Processor() override;

  void start(const Image& image, const Clock& host);
  void poke() override;

  State state() const { return state_; }
  /// Valid while waiting.
  const Wait& wait() const { return wait_; }
  /// The addresses in L1, if its wait is for words.
  std::vector<std::uint32_t> awaited_words() const;
  /// When it finished, halted or began to wait; or how far it has run.
  Cycle last_active() const { return std::min(waiting_since_, hart_->time()); }
  /// Its time up to `end`, or up to its own end if that came first.
  TimeSplit time_split(Cycle end) const;
  /// Of its buffer wait, the part spent on pages that a data mover fills.
  Cycle input_wait() const { return input_wait_; }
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
  /// Null on a data mover.
  Engine* engine() const { return engine_; }

  /// The site of the trap being served, or else of the one before.
  trace::SiteId last_call() const { return last_call_; }
  /// The instruction at hand, or the call into the runtime that led to it.
  Origin origin() const { return {agent(), hart_->is_in_kernel() ? site_of(hart_->pc()) : site_of_caller()}; }
  trace::SiteId site_of(std::uint32_t pc) const { return first_site_ + (pc - ATTNSIM_CODE_BASE) / 4; }

  /// A finding at the instruction at hand, at the processor's own time, which may be ahead of the chip's.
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

  /// As `await`, without the cost of describing the wait anew: a TRISC does this for nearly every operation.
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
  /// The processor did something that an endless loop would not keep doing.
  void progressed() {
    progress_seen_ = ++world_.progress;
    world_.idle_polls = 0;
    idle_since_instruction_ = hart_->instructions();
    idle_polls_ = 0;
  }
  void add_to(Footprint& footprint) const;
  /// Stops the processor for good, after a fault that it cannot run past.
  void halt();

 private:
  struct Calls;

  template <typename Ready, typename Describe>
  void block(Ready ready, Describe describe) {
    // Made where it stays: a copy of freshly written fields would stall the host.
    static_assert(std::is_trivially_destructible_v<Wait>);
    new (&wait_) Wait(describe());
    ready_ = ready;
    begin_wait();
  }
  void run();
  void begin_wait();
  void end_wait() {
    if (waiting_since_ != kNever) account_for_wait();
  }
  void account_for_wait();
  void describe_engine_wait();
  void wake_if_ready();
  void warm_up();
  void warm_up_load() const;
  void arm_deadline();
  bool must_abandon() const;
  Outcome conclude_stoppable(bool ready);

  /// Each returns whether the processor runs on.
  bool run_to_trap();
  bool run_to_trap_or_limit(Cycle from_cycle, std::uint64_t from_instruction);
  bool handle(Hart::Stop stop);
  bool in_step();
  bool trap();
  bool serve(std::uint32_t service);
  void begin_call();
  bool check_idleness();
  void finish();
  std::uint64_t idle_limit() const;
  trace::SiteId site_of_caller() const;

  // What most calls need comes first, to share cache lines.
  Unit unit_;
  State state_ = State::kFinished;
  bool at_trap_ = false;      ///< It has stopped at a call that is yet to be served.
  bool awaits_room_ = false;  ///< In its engine's queue, which then stands for `ready_` and `wait_.activity`.
  trace::SiteId last_call_ = trace::kNone;
  World& world_;
  std::unique_ptr<Calls> calls_;
  Engine* engine_ = nullptr;
  Cycle waiting_since_ = kNever;
  std::uint64_t idle_since_instruction_ = 0;
  std::uint64_t idle_polls_ = 0;
  std::uint64_t progress_seen_ = 0;
  std::uint64_t least_idle_limit_;
  Cycle last_cycle_;
  Cycle room_wait_ = 0;
  trace::SiteId first_site_ = 0;
  AgentId agent_;
  Core& core_;
  // Then what a wait needs.
  Callback<bool> ready_;
  Wait wait_;
  TimeSplit waited_{};
  Cycle input_wait_ = 0;
  alignas(kHostLineBytes) std::optional<Hart> hart_;
  Clock clock_;
  PollDetector polls_;
  std::optional<Cycle> deadline_;
  Cycle started_at_ = 0;
  Cycle earlier_launches_ = 0;
  Footprint footprint_;  ///< Of a data mover, its own. Of the unpack TRISC, the whole compute kernel's.
};

}  // namespace attnsim::tensix
