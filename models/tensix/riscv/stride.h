// The commonest instructions in a form that runs with no check that can be made beforehand. See Hart::sprint.
#pragma once

#include <vector>

#include "models/tensix/riscv/instruction.h"

namespace attnsim::tensix {

class Hart;

struct Stride {
  // clang-format off
  enum class Kind : std::uint8_t {
    kAddConstant, kAdd, kSub, kSll, kOr, kMul, kLw, kSw, kBeq, kBne, kBltu, kBgeu,
    kStop,  ///< A trap, or left to Hart::step. Kinds up to this one are common enough to be run in pairs.
    kMoveStack, kSrl, kSra, kSltu, kXor, kAnd, kMulhu, kDivu, kRemu, kLhu, kLbu, kSb,
    kBlt, kBge, kJump, kCall, kReturn,
  };
  // clang-format on
  /// Cycles beyond the first. How many is up to the chip, which an image does not know.
  enum class Stall : std::uint8_t { kNone, kLoadUse, kProduct, kProductUse, kMisprediction };

  struct End {
    const Stride* at;
    std::int32_t spare;  ///< Instructions that it might still have run; may be negative.
    std::uint32_t stalled;
  };
  /// Runs this stride and goes straight on to the next. Counting instructions costs nothing but at jumps: `horizon` is
  /// the address that `at` would reach if the budget were spent with no further jump.
  using Run = End (*)(Hart& hart, const Stride* at, std::intptr_t horizon, std::uint32_t stalled);

  /// A jump or a stop comes at least this often, so a sprint overruns its budget by less.
  static constexpr std::uint32_t kLongestStraight = 256;
  static constexpr std::uint8_t kTrapMark = 0xFF;

  Run run = nullptr;
  std::uint8_t rd = 0;  ///< Of a branch, its Stall if taken.
  std::uint8_t rs1 = 0;
  std::uint8_t rs2 = 0;
  Stall stall = Stall::kNone;  ///< None for a division, whose time depends on its dividend.
  /// Of a branch or jump, in instructions. Of a load or store, less the address of private memory.
  std::int32_t imm = 0;

  bool is_trap() const { return rd == kTrapMark; }
};

/// For a stride of one kind that is followed by one of another.
Stride::Run runner_for(Stride::Kind kind, Stride::Kind next);

/// One for each instruction, and a last one that stops whatever runs off the end.
std::vector<Stride::Kind> kinds_of(std::span<const Instruction> code);
/// One for each of those kinds.
std::vector<Stride> strides_of(std::span<const Instruction> code, std::span<const Stride::Kind> kinds);

}  // namespace attnsim::tensix
