// Decides when a processor's loop counts as endless: when it has run max_idle_instructions without progress.
// Progress is a push, a pop, a new transfer or a tile operation.
#pragma once

#include "models/tensix/world.h"

namespace attnsim::tensix {

/// `instructions` is always the count that the processor's hart has reached.
class IdleWatch {
 public:
  explicit IdleWatch(World& world) : world_(world), least_limit_(world.options.max_idle_instructions / 100 + 1) {}

  void note_progress(std::uint64_t instructions) {
    ++world_.progress;
    world_.idle_polls = 0;
    restart(instructions);
  }
  /// Counts an access to L1 or a call.
  void note_poll() {
    ++polls_;
    ++world_.idle_polls;
  }

  /// The idle instructions that are allowed. Once any loop has used them up, others get a hundredth, so that a chip
  /// full of endless loops is still reported in seconds.
  std::uint64_t limit() const {
    const std::uint64_t full = world_.options.max_idle_instructions;
    return world_.gave_up_on_a_loop || world_.idle_polls * kInstructionsPerPoll > 4 * full ? least_limit_ : full;
  }
  /// The count of instructions at which the limit is reached.
  std::uint64_t deadline() const { return since_ + limit() - std::min(limit(), polls_ * kInstructionsPerPoll); }
  /// A quick test that the deadline does not come before `instructions`, whichever limit holds.
  bool surely_allows(std::uint64_t instructions) const {
    return instructions - since_ + polls_ * kInstructionsPerPoll <= least_limit_;
  }

  /// Whether the loop looks at shared state often enough that it may be waiting for other processors.
  bool may_be_waiting() const { return polls_ * kInstructionsPerPoll * 1000 > limit(); }
  /// Starts the count again if others have made progress since it last started. Returns whether they have.
  bool restart_if_others_progressed(std::uint64_t instructions) {
    if (progress_seen_ == world_.progress) return false;
    restart(instructions);
    return true;
  }

 private:
  /// An access or call costs the simulator about as much as this many instructions, and counts so against the limit.
  static constexpr std::uint64_t kInstructionsPerPoll = 16;

  void restart(std::uint64_t instructions) {
    progress_seen_ = world_.progress;
    since_ = instructions;
    polls_ = 0;
  }

  World& world_;
  std::uint64_t least_limit_;
  std::uint64_t since_ = 0;
  std::uint64_t polls_ = 0;
  std::uint64_t progress_seen_ = 0;
};

}  // namespace attnsim::tensix
