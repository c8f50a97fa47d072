// The pre-checked form of the commonest instructions, which Hart::sprint runs. Whatever can be known about an
// instruction when its kernel is loaded, such as its stalls and whether its target is valid, is worked out once.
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
  /// Why an instruction takes more than one cycle. The hart knows how many, since an image serves any chip.
  enum class Stall : std::uint8_t { kNone, kLoadUse, kProduct, kProductUse, kMisprediction };

  struct End {
    const Stride* at;
    std::int32_t spare;  ///< What is left of the budget of instructions; may be negative.
    std::uint32_t stalled;
  };
  /// Runs this stride and goes straight on to the next. Counting instructions costs nothing but at jumps: `horizon` is
  /// the address that `at` would reach if the budget were spent with no further jump.
  using Run = End (*)(Hart& hart, const Stride* at, std::intptr_t horizon, std::uint32_t stalled);

  /// A jump or a stop comes at least this often, so a sprint overruns its budget by less.
  static constexpr std::uint32_t kLongestStraight = 256;
  static constexpr std::uint8_t kTrapMark = 0xFF;

  Run run = nullptr;
  std::uint8_t rd = 0;  ///< A branch has no destination, and keeps here its Stall when taken.
  std::uint8_t rs1 = 0;
  std::uint8_t rs2 = 0;
  Stall stall = Stall::kNone;  ///< None for a division, whose time depends on its dividend.
  /// For a branch or jump, the distance in instructions. For a load or store, the offset from private memory's base.
  std::int32_t imm = 0;

  bool is_trap() const { return rd == kTrapMark; }
};

/// The function that runs a stride of `kind`, and with it the following one if that pair of kinds is common.
Stride::Run runner_for(Stride::Kind kind, Stride::Kind next);

/// One stride for each instruction, and a last one that stops a sprint which runs off the end of the code.
std::vector<Stride> strides_of(std::span<const Instruction> code);

}  // namespace attnsim::tensix
