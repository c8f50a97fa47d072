// One RV32IM processor: registers, private RAM and the cost of each instruction. It runs ahead of the simulation on
// what is private, and stops at anything that others could see.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "models/common/footprint.h"
#include "models/common/memory.h"
#include "models/tensix/abi.h"
#include "models/tensix/riscv/image.h"
#include "models/tensix/riscv/workspace.h"
#include "models/tensix/spec.h"

namespace attnsim::tensix {

class Hart {
 public:
  /// Why `run` returned. The instruction at pc() has not been executed.
  enum class Stop : std::uint8_t {
    kBudget,
    kTrap,           ///< Complete it with `finish`.
    kLoad,           ///< Of `address()`, which is not private. Complete it with `finish_load`.
    kStore,          ///< Likewise; complete it with `finish_store`.
    kUndefinedUse,   ///< Undefined bits decide a branch or an address. Running again goes on as if they were not.
    kMisaligned,     ///< Running again rounds the address down, as silicon does.
    kStackOverflow,  ///< This and the following cannot be resumed.
    kIllegalInstruction,
    kWildJump,
    kJumpToSelf,
  };
  class Sprint;
  /// In instructions. It also bounds the host's stack where the compiler does not turn tail calls into jumps.
  static constexpr std::uint32_t kLongestSprint = 2048;

  /// Throws InputError if the image's globals do not fit in `ram_bytes`.
  Hart(const Image& image, const RiscvSpec& spec, std::uint32_t ram_bytes, Cycle start);

  /// Runs until `instructions()` reaches `limit`, or something stops it.
  Stop run(std::uint64_t limit);
  /// The quick part of `run`: up to a trap, which it returns true for, or to anything unusual. It may do nothing,
  /// and may return false at a trap if its budget ends there. `most_instructions` must exceed Stride::kLongestStraight.
  bool sprint(std::uint32_t most_instructions = kLongestSprint);

  void finish(Cycle cost) { at_ = {at_.pc + 4, at_.time + cost, at_.instructions + 1}; }
  void finish(Cycle cost, std::uint32_t result);
  void finish_load(Word word);
  void finish_store();

  const Image& image() const { return image_; }
  const Instruction& instruction() const { return code_[(at_.pc - ATTNSIM_CODE_BASE) / 4]; }
  /// Of the trap at pc().
  std::uint32_t service() const { return Instruction{.imm = trap_}.service(); }
  std::uint32_t argument_count() const { return Instruction{.imm = trap_}.argument_count(); }
  bool is_full_init() const { return (trap_ & ATTNSIM_FULL_INIT) != 0; }
  bool keeps_state() const { return (trap_ & ATTNSIM_KEEPS_STATE) != 0; }
  std::uint32_t pc() const { return at_.pc; }
  /// Whether pc() is in the kernel's own code, as against the runtime or no code at all.
  bool is_in_kernel() const { return at_.pc - kernel_start_ < kernel_bytes_; }
  Cycle time() const { return at_.time; }
  void stall_until(Cycle cycle) { at_.time = std::max(at_.time, cycle); }
  std::uint64_t instructions() const { return at_.instructions; }
  const Registers& registers() const { return work_.registers; }
  std::uint32_t argument(std::uint32_t index) const { return work_.registers[kFirstArgument + index]; }
  /// Of the load or store that `run` stopped at, rounded down to its size.
  std::uint32_t address() const { return stopped_access_.address; }
  std::uint32_t accessed_bytes() const { return stopped_access_.bytes; }
  Word stored_word() const { return {work_.registers[instruction().rs2], undefined_[instruction().rs2]}; }
  /// Counts the stores that changed private memory.
  std::uint64_t private_changes() const { return work_.private_changes; }
  /// The pc of each call in progress, outermost first.
  std::span<const std::uint32_t> calls() const { return {calls_.data(), work_.call_depth}; }
  /// The pc of the latest load that brought in undefined bits.
  std::uint32_t undefined_source() const { return undefined_source_; }
  std::uint32_t stack_bytes() const { return ATTNSIM_FIRMWARE_BASE + ram_.size() - work_.stack_limit; }

  void add_to(Footprint& footprint) const;
  /// It has stopped at a load from L1, which will be made in a few cycles.
  void warm_up_load() const;

  attnsim_firmware& firmware() { return *reinterpret_cast<attnsim_firmware*>(ram_.data()); }
  const attnsim_firmware& firmware() const { return *reinterpret_cast<const attnsim_firmware*>(ram_.data()); }
  /// A string in code or private memory; empty elsewhere.
  std::string text_at(std::uint32_t address) const;

 private:
  struct Cursor {
    std::uint32_t pc;
    Cycle time;
    std::uint64_t instructions;
  };

  struct StoppedAccess {
    std::uint64_t instruction = ~std::uint64_t{0};
    std::uint32_t address = 0;
    std::uint32_t bytes = 0;
  };

  static constexpr std::size_t kMaxCallDepth = 4096;

  std::uint32_t pc_of(const Stride* stride) const { return ATTNSIM_CODE_BASE + 4 * (stride - strides_); }

  SprintEnd run_host_code(std::uint32_t index, std::uint32_t budget);
  SprintEnd interpret_strides(std::uint32_t index, std::uint32_t budget);

  /// Each returns whether the instruction is done; if not, `stop_` says why.
  bool step();
  bool execute(const Instruction& instruction);
  bool access(const Instruction& instruction);
  bool jump(const Instruction& instruction, std::uint32_t target);
  bool track_undefined(const Instruction& instruction);
  bool halt(Stop stop);
  bool halt_at_access(Stop stop, std::uint32_t address, std::uint32_t bytes);

  void set_undefined(std::uint8_t reg, std::uint32_t bits);
  void await_register(std::uint8_t reg);
  void set_ready(std::uint8_t reg, Cycle ready);
  void deliver(const Instruction& load, Word word, Cycle ready);

  // What `sprint` needs comes first, to share cache lines.
  Cursor at_;
  Cycle sprint_from_ = 0;  ///< When the last result is ready; never, if the hart must always step.
  std::uint64_t undefined_registers_ = 0;
  /// Of the instruction at `entry_index_`, looked up early: the host cannot predict the jump, and must wait for it.
  HostCode::Entry entry_ = nullptr;
  std::uint32_t entry_index_ = ~0U;
  std::int32_t trap_ = 0;           ///< The immediate of the trap that it stopped at.
  const HostCode::Entry* entries_;  ///< Null if the strides are interpreted.
  std::uint32_t stride_count_;
  std::uint32_t kernel_start_;
  std::uint32_t kernel_bytes_;
  std::vector<std::uint8_t> ram_;  ///< The firmware block, then globals, then the stack.
  Workspace work_;
  std::vector<std::uint32_t> calls_;  ///< As long as the deepest yet.
  const Stride* strides_;
  const RiscvSpec& spec_;

  // Then what an access to L1 needs.
  StoppedAccess stopped_access_;
  std::span<const Instruction> code_;
  const Image& image_;
  Stop stop_ = Stop::kBudget;
  std::uint32_t next_merging_store_ = 0;
  Cycle store_port_free_ = 0;
  std::vector<std::uint32_t> cached_lines_;  ///< Timing only: loads always see L1 as it is.
  std::uint64_t late_registers_ = 0;         ///< A bit for each whose entry in `ready_` may lie ahead.

  std::array<Cycle, kScratchRegister + 1> ready_{};  ///< When each register's value can be used.
  Registers undefined_{};
  std::uint32_t undefined_source_ = 0;
  std::vector<std::uint8_t> ram_undefined_;  ///< Empty until undefined bits are stored.
};

inline SprintEnd Hart::run_host_code(std::uint32_t index, std::uint32_t budget) {
  if (index != entry_index_) [[unlikely]]
    entry_ = entries_[entry_index_ = index];
  const SprintEnd end = entry_(work_.registers, ram_.data(), index + budget, 0, calls_.data());
  // The last stride is never a trap.
  if (end.trap != SprintEnd::kNoTrap) entry_ = entries_[entry_index_ = end.index + 1];
  return end;
}

inline bool Hart::sprint(std::uint32_t most_instructions) {
  const std::uint32_t index = std::rotr(at_.pc - ATTNSIM_CODE_BASE, 2);
  if (at_.time < sprint_from_ || undefined_registers_ != 0 || index >= stride_count_) return false;
  const std::uint32_t budget = most_instructions - Stride::kLongestStraight - 1;
  const SprintEnd end = entries_ != nullptr ? run_host_code(index, budget) : interpret_strides(index, budget);
  const std::uint32_t instructions = budget - end.spare;
  at_ = {ATTNSIM_CODE_BASE + 4 * end.index, at_.time + instructions + end.stalled, at_.instructions + instructions};
  trap_ = end.trap;
  return end.trap != SprintEnd::kNoTrap;
}

}  // namespace attnsim::tensix
