// One RV32IM processor: registers, private RAM and the cost of each instruction. It runs ahead of the simulation on
// what is private, and stops at anything that others could see.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "models/common/memory/memory.h"
#include "models/tensix/program/abi.h"
#include "models/tensix/riscv/image.h"
#include "models/tensix/spec.h"

namespace attnsim::tensix {

using Registers = std::array<std::uint32_t, kScratchRegister + 1>;

class Hart {
 public:
  /// Why `run` returned. The instruction at pc() has not been executed.
  enum class Stop : std::uint8_t {
    kBudget,
    kTrap,           ///< Complete it with `finish`.
    kLoad,           ///< A load from outside private memory. Complete it with `finish_load`.
    kStore,          ///< A store to outside private memory. Complete it with `finish_store`.
    kUndefinedUse,   ///< Undefined bits decide a branch or an address. Running again goes on as if they were not.
    kMisaligned,     ///< Running again rounds the address down, as silicon does.
    kStackOverflow,  ///< This and the following cannot be resumed.
    kIllegalInstruction,
    kWildJump,
    kJumpToSelf,
  };
  class Sprint;
  /// The most instructions in one sprint. This also bounds the host's stack if tail calls are not made jumps.
  static constexpr std::uint32_t kLongestSprint = 2048;

  /// Throws InputError if the image's globals do not fit in `ram_bytes`.
  Hart(const Image& image, const RiscvSpec& spec, std::uint32_t ram_bytes, Cycle start);

  /// Runs until `instructions()` reaches `limit`, or something stops it.
  Stop run(std::uint64_t limit);
  /// The quick path of `run`. Returns true if it stopped at a trap, and false if it stopped at anything unusual, or at
  /// the end of its budget. It may run nothing. `most_instructions` must exceed Stride::kLongestStraight.
  bool sprint(std::uint32_t most_instructions = kLongestSprint);

  void finish(Cycle cost) { at_ = {at_.pc + 4, at_.time + cost, at_.instructions + 1}; }
  void finish(Cycle cost, std::uint32_t result);
  void finish_load(Word word);
  void finish_store();

  const Image& image() const { return image_; }
  const Instruction& instruction() const { return code_[(at_.pc - ATTNSIM_CODE_BASE) / 4]; }
  /// The service and flags of the trap at pc().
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
  const Registers& registers() const { return registers_; }
  std::uint32_t argument(std::uint32_t index) const { return registers_[kFirstArgument + index]; }
  /// The address of the load or store that `run` stopped at, rounded down to a multiple of its size.
  std::uint32_t address() const { return stopped_access_.address; }
  std::uint32_t accessed_bytes() const { return stopped_access_.bytes; }
  Word stored_word() const { return {registers_[instruction().rs2], undefined_[instruction().rs2]}; }
  /// Counts the stores that changed private memory.
  std::uint64_t private_changes() const { return private_changes_; }
  /// The pc of each call in progress, outermost first.
  std::span<const std::uint32_t> calls() const { return {calls_.data(), call_depth_}; }
  /// The pc of the latest load that brought in undefined bits.
  std::uint32_t undefined_source() const { return undefined_source_; }
  std::uint32_t stack_bytes() const { return ATTNSIM_FIRMWARE_BASE + ram_.size() - stack_limit_; }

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

  std::uint32_t pc_of(const Stride* stride) const { return ATTNSIM_CODE_BASE + 4 * (stride - strides_.data()); }

  /// The divider makes a bit of the quotient each cycle, and skips the dividend's leading zeros.
  Cycle divide_cycles(std::uint32_t dividend) const {
    return std::clamp<Cycle>(std::bit_width(dividend) + 1, spec_.divide_min_cycles, spec_.divide_max_cycles);
  }

  /// Each of the following returns whether the instruction is done; if not, `stop_` says why.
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

  // The kernel, and the chip's constants.
  const Image& image_;
  const RiscvSpec& spec_;
  std::span<const Instruction> code_;
  std::span<const Stride> strides_;
  std::uint32_t kernel_start_;
  std::uint32_t kernel_bytes_;
  std::uint32_t stack_limit_;
  std::uint32_t ram_words_;
  std::array<std::uint32_t, 5> stall_cycles_;  ///< For each Stride::Stall.

  // What the program sees, and where it has got to.
  std::int32_t trap_ = 0;  ///< The immediate of the trap at pc().
  Cursor at_;
  Cycle sprint_from_ = 0;                  ///< The hart steps until this cycle, when its last late result is ready.
  std::uint64_t undefined_registers_ = 0;  ///< A bit for each register that has undefined bits.
  std::uint64_t private_changes_ = 0;
  std::vector<std::uint8_t> ram_;  ///< The firmware block, then globals, then the stack.
  Registers registers_{};
  std::uint32_t call_depth_ = 0;
  std::vector<std::uint32_t> calls_;  ///< The first `call_depth_` are in progress.
  Stop stop_ = Stop::kBudget;
  StoppedAccess stopped_access_;

  // The timing of accesses to L1, and of late results.
  std::uint32_t next_merging_store_ = 0;
  Cycle store_port_free_ = 0;
  std::vector<std::uint32_t> cached_lines_;          ///< These affect only the time: loads always see L1 as it is.
  std::uint64_t late_registers_ = 0;                 ///< A bit for each register whose entry in `ready_` may lie ahead.
  std::array<Cycle, kScratchRegister + 1> ready_{};  ///< When each register's value can be used.

  // The bits that nothing has written.
  Registers undefined_{};
  std::uint32_t undefined_source_ = 0;
  std::vector<std::uint8_t> ram_undefined_;  ///< Empty until undefined bits are stored.
};

inline bool Hart::sprint(std::uint32_t most_instructions) {
  const std::uint32_t index = std::rotr(at_.pc - ATTNSIM_CODE_BASE, 2);
  if (at_.time < sprint_from_ || undefined_registers_ != 0 || index >= strides_.size()) return false;
  const std::uint32_t budget = most_instructions - Stride::kLongestStraight - 1;
  const Stride* start = &strides_[index];
  const Stride::End end = start->run(*this, start, reinterpret_cast<std::intptr_t>(start) + budget * sizeof(Stride), 0);
  const std::uint32_t instructions = budget - end.spare;
  at_ = {pc_of(end.at), at_.time + instructions + end.stalled, at_.instructions + instructions};
  trap_ = end.at->imm;
  return end.at->is_trap();
}

}  // namespace attnsim::tensix
