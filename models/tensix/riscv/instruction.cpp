#include "models/tensix/riscv/instruction.h"

#include <algorithm>
#include <array>

namespace attnsim::tensix {
namespace {

using enum Op;
using ByFunct3 = std::array<Op, 8>;
constexpr ByFunct3 kBranches = {kBeq, kBne, kIllegal, kIllegal, kBlt, kBge, kBltu, kBgeu};
constexpr ByFunct3 kLoads = {kLb, kLh, kLw, kIllegal, kLbu, kLhu, kIllegal, kIllegal};
constexpr ByFunct3 kStores = {kSb, kSh, kSw, kIllegal, kIllegal, kIllegal, kIllegal, kIllegal};
constexpr ByFunct3 kArithmetic = {kAdd, kSll, kSlt, kSltu, kXor, kSrl, kOr, kAnd};
constexpr ByFunct3 kAlternates = {kSub, kIllegal, kIllegal, kIllegal, kIllegal, kSra, kIllegal, kIllegal};
constexpr ByFunct3 kMultiplies = {kMul, kMulh, kMulhsu, kMulhu, kDiv, kDivu, kRem, kRemu};

constexpr std::uint32_t bits(std::uint32_t word, int high, int low) {
  return (word >> low) & ((2U << (high - low)) - 1);
}

constexpr std::int32_t sign_extended(std::uint32_t value, int width) {
  return static_cast<std::int32_t>(value << (32 - width)) >> (32 - width);
}

Op register_op(std::uint32_t funct7, std::uint32_t funct3) {
  switch (funct7) {
    case 0x00: return kArithmetic[funct3];
    case 0x01: return kMultiplies[funct3];
    case 0x20: return kAlternates[funct3];
    default: return kIllegal;
  }
}

bool value_is_tested(std::span<const Instruction> code, std::size_t index) {
  constexpr int kLookAhead = 16;
  std::uint64_t derived = std::uint64_t{1} << code[index].rd;
  const auto is_derived = [&](std::uint8_t reg) { return ((derived >> reg) & 1U) != 0; };
  for (int step = 0; step < kLookAhead && ++index < code.size(); ++step) {
    const Instruction& next = code[index];
    const bool uses = is_derived(next.rs1) || is_derived(next.rs2);
    if (is_branch(next.op) && uses) return true;
    if (next.op == kJalr) return is_derived(kFirstArgument);
    if (next.op == kJal) index += next.imm / 4 - 1;
    derived &= ~(std::uint64_t{1} << next.rd);
    if (uses && next.op >= kAdd) derived |= std::uint64_t{1} << next.rd;
  }
  return false;
}

bool reloaded_by_nearby_loop(std::span<const Instruction> code, std::size_t index) {
  constexpr std::size_t kReach = 16;
  const Instruction& load = code[index];
  for (std::size_t last = index; last < std::min(code.size(), index + kReach); ++last) {
    const Instruction& jump = code[last];
    const std::size_t length = -static_cast<std::int64_t>(jump.imm) / 4;
    if (!(is_branch(jump.op) || jump.op == kJal) || jump.imm >= 0 || length > std::min(last, kReach)) continue;
    const auto body = code.subspan(last - length, length);
    const auto reloads = [&](const Instruction& other) {
      return other.op == load.op && other.rs1 == load.rs1 && other.imm == load.imm;
    };
    const auto does_more = [&](const Instruction& other) { return other.rd == load.rs1 || other.op == kTrap; };
    if (std::ranges::any_of(body, reloads) && std::ranges::none_of(body, does_more)) return true;
  }
  return false;
}

}  // namespace

Instruction decode(std::uint32_t word, std::uint32_t pc) {
  const std::uint8_t rd = bits(word, 11, 7) == 0 ? kScratchRegister : bits(word, 11, 7);
  const std::uint8_t rs1 = bits(word, 19, 15);
  const std::uint8_t rs2 = bits(word, 24, 20);
  const std::uint32_t funct3 = bits(word, 14, 12);
  const std::uint32_t funct7 = bits(word, 31, 25);
  const std::int32_t imm = sign_extended(word >> 20, 12);
  switch (bits(word, 6, 0)) {
    case 0x03: return {kLoads[funct3], rd, rs1, 0, imm};
    case 0x0B: return {kTrap, kScratchRegister, 0, 0, imm};
    case 0x0F: return {kFence};
    case 0x13:
      if (funct3 == 1 || funct3 == 5) return {funct7 == 1 ? kIllegal : register_op(funct7, funct3), rd, rs1, 0, rs2};
      return {kArithmetic[funct3], rd, rs1, 0, imm};
    case 0x17: return {kConstant, rd, 0, 0, static_cast<std::int32_t>(pc + (word & 0xFFFFF000U))};
    case 0x23: return {kStores[funct3], kScratchRegister, rs1, rs2, sign_extended(funct7 << 5 | bits(word, 11, 7), 12)};
    case 0x33: return {register_op(funct7, funct3), rd, rs1, rs2, 0};
    case 0x37: return {kConstant, rd, 0, 0, static_cast<std::int32_t>(word & 0xFFFFF000U)};
    case 0x63: {
      const std::uint32_t offset =
          bits(word, 31, 31) << 12 | bits(word, 7, 7) << 11 | bits(word, 30, 25) << 5 | bits(word, 11, 8) << 1;
      return {kBranches[funct3], kScratchRegister, rs1, rs2, sign_extended(offset, 13)};
    }
    case 0x67: return {funct3 == 0 ? kJalr : kIllegal, rd, rs1, 0, imm};
    case 0x6F: {
      const std::uint32_t offset =
          bits(word, 31, 31) << 20 | bits(word, 19, 12) << 12 | bits(word, 20, 20) << 11 | bits(word, 30, 21) << 1;
      return {kJal, rd, 0, 0, sign_extended(offset, 21)};
    }
    default: return {kIllegal, kScratchRegister, 0, 0, static_cast<std::int32_t>(word)};
  }
}

LoadRole role_of_load(std::span<const Instruction> code, std::size_t index) {
  if (!value_is_tested(code, index)) return LoadRole::kData;
  return reloaded_by_nearby_loop(code, index) ? LoadRole::kPolled : LoadRole::kTested;
}

}  // namespace attnsim::tensix
