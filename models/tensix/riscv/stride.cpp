#include "models/tensix/riscv/stride.h"

namespace attnsim::tensix {
namespace {

using Kind = Stride::Kind;

Kind kind_of(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::kTrap: return Kind::kTrap;
    case Op::kConstant: return Kind::kConstant;
    case Op::kAdd:
      if (instruction.rs2 != 0) return Kind::kAdd;
      return instruction.rs1 != 0 ? Kind::kAddConstant : Kind::kConstant;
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
    case Op::kLw: return Kind::kLw;
    case Op::kLhu: return Kind::kLhu;
    case Op::kLbu: return Kind::kLbu;
    case Op::kSw: return Kind::kSw;
    case Op::kJal: return instruction.rd == kScratchRegister ? Kind::kJump : Kind::kOther;
    case Op::kBeq: return Kind::kBeq;
    case Op::kBne: return Kind::kBne;
    case Op::kBlt: return Kind::kBlt;
    case Op::kBge: return Kind::kBge;
    case Op::kBltu: return Kind::kBltu;
    case Op::kBgeu: return Kind::kBgeu;
    default: return Kind::kOther;
  }
}

bool needs(const Instruction& instruction, std::uint8_t reg) {
  if (instruction.op == Op::kTrap) return reg >= kFirstArgument && reg < kFirstArgument + instruction.argument_count();
  return instruction.rs1 == reg || instruction.rs2 == reg;
}

bool is_call(const Instruction& instruction) {
  return (instruction.op == Op::kJal || instruction.op == Op::kJalr) && instruction.rd == kReturnAddress;
}

Stride stride_at(std::span<const Instruction> code, std::size_t index) {
  const Instruction& instruction = code[index];
  Stride stride = {kind_of(instruction), instruction.rd, instruction.rs1, instruction.rs2, instruction.imm};
  if (stride.kind >= Kind::kJump) {
    const std::size_t target = index + instruction.imm / 4;
    if (instruction.imm % 4 != 0 || target >= code.size() || target == index) return {};
    if (stride.kind == Kind::kJump && target > 0 && is_call(code[target - 1])) return {};
    stride.rd = instruction.imm < 0 ? 1 : 0;
    stride.imm /= 4;
    return stride;
  }
  if (instruction.rd == kStackPointer) {
    if (stride.kind != Kind::kAddConstant) return {};
    stride.kind = Kind::kMoveStack;
  }
  const std::uint8_t feeds_next = index + 1 < code.size() && needs(code[index + 1], instruction.rd) ? 1 : 0;
  if (is_load(instruction.op)) stride.rs2 = feeds_next;
  if (instruction.op >= Op::kMul) stride.imm = feeds_next;
  return stride;
}

}  // namespace

std::vector<Stride> strides_of(std::span<const Instruction> code) {
  std::vector<Stride> strides(code.size() + 1);
  for (std::size_t index = 0; index < code.size(); ++index) strides[index] = stride_at(code, index);
  return strides;
}

}  // namespace attnsim::tensix
