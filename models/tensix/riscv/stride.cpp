#include "models/tensix/riscv/stride.h"

#include "models/tensix/program/abi.h"

namespace attnsim::tensix {
namespace {

using Kind = Stride::Kind;
using Stall = Stride::Stall;

Kind kind_of(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::kConstant: return Kind::kAddConstant;
    case Op::kAdd: return instruction.rs2 != 0 ? Kind::kAdd : Kind::kAddConstant;
    case Op::kSub: return Kind::kSub;
    case Op::kSll: return Kind::kSll;
    case Op::kSrl: return Kind::kSrl;
    case Op::kSra: return Kind::kSra;
    case Op::kSltu: return Kind::kSltu;
    case Op::kXor: return Kind::kXor;
    case Op::kOr: return Kind::kOr;
    case Op::kAnd: return Kind::kAnd;
    case Op::kMul: return Kind::kMul;
    case Op::kMulhu: return Kind::kMulhu;
    case Op::kDivu: return Kind::kDivu;
    case Op::kRemu: return Kind::kRemu;
    case Op::kLw: return Kind::kLw;
    case Op::kLhu: return Kind::kLhu;
    case Op::kLbu: return Kind::kLbu;
    case Op::kSw: return Kind::kSw;
    case Op::kSb: return Kind::kSb;
    case Op::kJal:
      if (instruction.rd == kReturnAddress) return Kind::kCall;
      return instruction.rd == kScratchRegister ? Kind::kJump : Kind::kStop;
    case Op::kJalr: return instruction.rd == kScratchRegister ? Kind::kReturn : Kind::kStop;
    case Op::kBeq: return Kind::kBeq;
    case Op::kBne: return Kind::kBne;
    case Op::kBlt: return Kind::kBlt;
    case Op::kBge: return Kind::kBge;
    case Op::kBltu: return Kind::kBltu;
    case Op::kBgeu: return Kind::kBgeu;
    default: return Kind::kStop;
  }
}

bool needs(const Instruction& instruction, std::uint8_t reg) {
  if (instruction.op == Op::kTrap) return reg >= kFirstArgument && reg < kFirstArgument + instruction.argument_count();
  return instruction.rs1 == reg || instruction.rs2 == reg;
}

bool is_call(const Instruction& instruction) {
  return (instruction.op == Op::kJal || instruction.op == Op::kJalr) && instruction.rd == kReturnAddress;
}

bool has_fixed_target(Op op) { return op == Op::kJal || is_branch(op); }

/// As `kind_of`, but what could be a fault, or an unusual return, is left to Hart::step.
Kind kind_at(std::span<const Instruction> code, std::size_t index) {
  const Instruction& instruction = code[index];
  const Kind kind = kind_of(instruction);
  if (has_fixed_target(instruction.op)) {
    const std::size_t target = index + instruction.imm / 4;
    if (instruction.imm % 4 != 0 || target >= code.size() || target == index) return Kind::kStop;
    return kind == Kind::kJump && target > 0 && is_call(code[target - 1]) ? Kind::kStop : kind;
  }
  if (instruction.rd != kStackPointer) return kind;
  return kind == Kind::kAddConstant ? Kind::kMoveStack : Kind::kStop;
}

Stride operands_at(std::span<const Instruction> code, std::size_t index) {
  const Instruction& instruction = code[index];
  Stride stride = {.rd = instruction.rd, .rs1 = instruction.rs1, .rs2 = instruction.rs2, .imm = instruction.imm};
  const bool feeds_next = index + 1 < code.size() && needs(code[index + 1], instruction.rd);
  if (instruction.op == Op::kTrap) stride.rd = Stride::kTrapMark;
  if (has_fixed_target(instruction.op)) stride.imm /= 4;
  if (is_branch(instruction.op)) {
    // The predictor takes backward branches and falls through forward ones.
    stride.stall = instruction.imm < 0 ? Stall::kMisprediction : Stall::kNone;
    stride.rd = static_cast<std::uint8_t>(instruction.imm < 0 ? Stall::kNone : Stall::kMisprediction);
  }
  if (is_load(instruction.op) || is_store(instruction.op))
    stride.imm = static_cast<std::int32_t>(instruction.imm - ATTNSIM_FIRMWARE_BASE);
  if (is_load(instruction.op) && feeds_next) stride.stall = Stall::kLoadUse;
  if (instruction.op >= Op::kMul && instruction.op < Op::kDiv)
    stride.stall = feeds_next ? Stall::kProductUse : Stall::kProduct;
  return stride;
}

std::vector<Kind> kinds_of(std::span<const Instruction> code) {
  std::vector<Kind> kinds(code.size() + 1, Kind::kStop);
  std::uint32_t straight = 0;
  for (std::size_t index = code.size(); index-- > 0;) {
    if (++straight < Stride::kLongestStraight) kinds[index] = kind_at(code, index);
    if (kinds[index] == Kind::kStop || kinds[index] >= Kind::kJump) straight = 0;
  }
  return kinds;
}

}  // namespace

std::vector<Stride> strides_of(std::span<const Instruction> code) {
  const std::vector<Kind> kinds = kinds_of(code);
  std::vector<Stride> strides(kinds.size(), {.run = runner_for(Kind::kStop, Kind::kStop)});
  for (std::size_t index = 0; index < code.size(); ++index) {
    strides[index] = operands_at(code, index);
    strides[index].run = runner_for(kinds[index], kinds[index + 1]);
  }
  return strides;
}

}  // namespace attnsim::tensix
