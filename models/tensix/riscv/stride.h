// The commonest instructions in a form that runs with no check that can be made beforehand. See Hart::sprint.
#pragma once

#include <vector>

#include "models/tensix/riscv/instruction.h"

namespace attnsim::tensix {

struct Stride {
  // clang-format off
  enum class Kind : std::uint8_t {
    kOther,  ///< Left to Hart::step.
    kTrap,
    kConstant, kAddConstant, kMoveStack, kAdd, kSub, kSll, kSrl, kSra, kSltu, kXor, kOr, kAnd, kMul, kMulhu,
    kLw, kLhu, kLbu, kSw,
    kJump, kBeq, kBne, kBlt, kBge, kBltu, kBgeu,
  };
  // clang-format on

  Kind kind = Kind::kOther;
  std::uint8_t rd = 0;
  std::uint8_t rs1 = 0;
  std::uint8_t rs2 = 0;
  /// Of a branch or jump, in instructions. Of a multiply, as `feeds_next`.
  std::int32_t imm = 0;

  /// Of a load: 1 if the next instruction needs the value, and else 0.
  std::uint8_t feeds_next() const { return rs2; }
  /// Of a branch: 1 if it is predicted to be taken, and else 0.
  std::uint8_t leads_back() const { return rd; }
};

/// One for each instruction, and a last one that stops whatever runs off the end.
std::vector<Stride> strides_of(std::span<const Instruction> code);

}  // namespace attnsim::tensix
