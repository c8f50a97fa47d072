// One RV32IM processor: registers, private RAM and the cost of each instruction. It runs ahead of the simulation on
// what is private, and stops at anything that others could see.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "models/common/footprint.h"
#include "models/common/memory.h"
#include "models/tensix/abi.h"
#include "models/tensix/riscv/image.h"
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
  using Registers = std::array<std::uint32_t, kScratchRegister + 1>;
  class Sprint;
  /// In instructions. It also bounds the host's stack where the compiler does not turn tail calls into jumps.
  static constexpr std::uint32_t kLongestSprint = 2048;

  /// Throws InputError if the image's globals do not fit in `ram_bytes`.
  Hart(const Image& image, const RiscvSpec& spec, std::uint32_t ram_bytes, Cycle start);

  /// Runs until `instructions()` reaches `limit`, or something stops it.
  Stop run(std::uint64_t limit);
  /// The quick part of `run`: up to a trap, which it returns true for, or to anything unusual. It may do nothing.
  /// `most_instructions` must exceed Stride::kLongestStraight.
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
  const Registers& registers() const { return registers_; }
  std::uint32_t argument(std::uint32_t index) const { return registers_[kFirstArgument + index]; }
  /// Of the load or store that `run` stopped at, rounded down to its size.
  std::uint32_t address() const { return stopped_access_.address; }
  std::uint32_t accessed_bytes() const { return stopped_access_.bytes; }
  Word stored_word() const { return {registers_[instruction().rs2], undefined_[instruction().rs2]}; }
  /// Counts the stores that changed private memory.
  std::uint64_t private_changes() const { return private_changes_; }
  /// The pc of each call in progress, outermost first.
  const std::vector<std::uint32_t>& calls() const { return calls_; }
  /// The pc of the latest load that brought in undefined bits.
  std::uint32_t undefined_source() const { return undefined_source_; }
  std::uint32_t stack_bytes() const { return ATTNSIM_FIRMWARE_BASE + ram_.size() - stack_limit_; }

  void add_to(Footprint& footprint, bool touches_l1) const;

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

  /// Each returns whether the instruction is done; if not, `stop_` says why.
  bool step();
  bool execute(const Instruction& instruction);
  bool access(const Instruction& instruction);
  bool jump(const Instruction& instruction, std::uint32_t target);
  bool track_undefined(const Instruction& instruction);
  bool halt(Stop stop);
  bool halt_at_access(Stop stop, std::uint32_t address, std::uint32_t bytes);

  void set_undefined(std::uint8_t reg, std::uint32_t bits);
  void set_ready(std::uint8_t reg, Cycle ready);
  void deliver(const Instruction& load, Word word, Cycle ready);
  /// The divider makes a bit of the quotient each cycle, and skips the dividend's leading zeros.
  Cycle divide_cycles(std::uint32_t dividend) const {
    return std::clamp<Cycle>(std::bit_width(dividend) + 1, spec_.divide_min_cycles, spec_.divide_max_cycles);
  }

  // What `sprint` needs comes first, to share cache lines.
  Cursor at_;
  Cycle sprint_from_ = 0;  ///< When the last result is ready; never, if the hart must always step.
  std::uint64_t undefined_registers_ = 0;
  const Stride* strides_;
  std::uint32_t stride_count_;
  std::uint32_t ram_words_;
  std::vector<std::uint8_t> ram_;  ///< The firmware block, then globals, then the stack.
  std::uint64_t private_changes_ = 0;
  std::uint32_t kernel_start_;
  std::uint32_t kernel_bytes_;
  std::int32_t trap_ = 0;  ///< The immediate of the trap that it stopped at.
  std::uint32_t stack_limit_;
  std::array<std::uint32_t, 5> stalls_;  ///< The cycles of each Stride::Stall.
  Registers registers_{};
  std::span<const Instruction> code_;
  const Image& image_;
  const RiscvSpec& spec_;
  std::vector<std::uint32_t> calls_;

  std::array<Cycle, kScratchRegister + 1> ready_{};  ///< When each register's value can be used.
  StoppedAccess stopped_access_;
  Stop stop_ = Stop::kBudget;
  Registers undefined_{};
  std::uint32_t undefined_source_ = 0;
  std::vector<std::uint8_t> ram_undefined_;  ///< Empty until undefined bits are stored.

  std::vector<std::uint32_t> cached_lines_;  ///< Timing only: loads always see L1 as it is.
  std::uint32_t next_merging_store_ = 0;
  Cycle store_port_free_ = 0;
};

inline bool Hart::sprint(std::uint32_t most_instructions) {
  const std::uint32_t index = std::rotr(at_.pc - ATTNSIM_CODE_BASE, 2);
  if (at_.time < sprint_from_ || undefined_registers_ != 0 || index >= stride_count_) return false;
  const Stride* start = strides_ + index;
  const std::uint32_t budget = most_instructions - Stride::kLongestStraight - 1;
  const Stride::End end = start->run(*this, start, reinterpret_cast<std::intptr_t>(start) + budget * sizeof(Stride), 0);
  const std::uint32_t instructions = budget - end.spare;
  at_ = {pc_of(end.at), at_.time + instructions + end.stalled, at_.instructions + instructions};
  trap_ = end.at->imm;
  return end.at->is_trap();
}

}  // namespace attnsim::tensix
