// RV32IM instructions, decoded once when a kernel is loaded.
#pragma once

#include <cstdint>
#include <span>

namespace attnsim::tensix {

// clang-format off
enum class Op : std::uint8_t {
  kIllegal, kTrap, kFence, kConstant, kJal, kJalr,
  kBeq, kBne, kBlt, kBge, kBltu, kBgeu,
  kLb, kLh, kLw, kLbu, kLhu,
  kSb, kSh, kSw,
  kAdd, kSub, kSll, kSlt, kSltu, kXor, kSrl, kSra, kOr, kAnd,
  kMul, kMulh, kMulhsu, kMulhu, kDiv, kDivu, kRem, kRemu,
};
// clang-format on

constexpr bool is_branch(Op op) { return op >= Op::kBeq && op <= Op::kBgeu; }
constexpr bool is_load(Op op) { return op >= Op::kLb && op <= Op::kLhu; }
constexpr bool is_store(Op op) { return op >= Op::kSb && op <= Op::kSw; }

constexpr std::uint32_t access_bytes(Op op) {
  if (op == Op::kLw || op == Op::kSw) return 4;
  return op == Op::kLh || op == Op::kLhu || op == Op::kSh ? 2 : 1;
}

inline constexpr std::uint8_t kReturnAddress = 1;
inline constexpr std::uint8_t kStackPointer = 2;
inline constexpr std::uint8_t kFirstArgument = 10;
/// Takes the results that an instruction discards, so that x0 needs no special case.
inline constexpr std::uint8_t kScratchRegister = 32;

/// Unused sources are x0 and an unused immediate is 0, so an ALU operation's second operand is always rs2 + imm.
struct Instruction {
  Op op = Op::kIllegal;
  std::uint8_t rd = kScratchRegister;
  std::uint8_t rs1 = 0;
  std::uint8_t rs2 = 0;
  std::int32_t imm = 0;

  std::uint32_t service() const { return imm & 0xFF; }
  std::uint32_t argument_count() const { return (imm >> 8) & 7; }
};

Instruction decode(std::uint32_t word, std::uint32_t pc);

/// What the code around a load does with its value, which tells a flag being watched from data being read.
enum class LoadRole : std::uint8_t {
  kData,
  kTested,  ///< It decides a branch, or is returned.
  kPolled,  ///< It decides a branch in, or just before, a loop that loads the same address again.
};

LoadRole role_of_load(std::span<const Instruction> code, std::size_t index);

}  // namespace attnsim::tensix
