// The hart's fast path. It must leave the hart exactly as Hart::step would.
#include <cstring>

#include "models/tensix/riscv/hart.h"

namespace attnsim::tensix {
namespace {

/// Reads private memory into `value`, unless the access is misaligned or lies outside it.
template <typename Value>
bool load_private(std::span<const std::uint8_t> ram, std::uint32_t address, std::uint32_t& value) {
  const std::uint32_t offset = address - ATTNSIM_FIRMWARE_BASE;
  if (offset >= ram.size() || offset % sizeof(Value) != 0) [[unlikely]]
    return false;
  Value loaded;
  std::memcpy(&loaded, &ram[offset], sizeof loaded);
  value = loaded;
  return true;
}

}  // namespace

/// Straight-line code counts neither instructions nor cycles: both follow from how far `at` has moved.
// NOLINTNEXTLINE(readability-function-cognitive-complexity): a case for each instruction.
bool Hart::sprint(std::uint64_t limit) {
  using enum Stride::Kind;
  const std::span<std::uint8_t> ram = ram_;
  const Stride* const first = strides_.data();
  const Stride* at = first + (at_.pc - ATTNSIM_CODE_BASE) / 4;
  // With no further branch taken, this many instructions could be run after the last of the code.
  auto spare = static_cast<std::int64_t>(limit - at_.instructions - (strides_.size() - (at - first)));
  Cycle stalled = at_.time - at_.instructions;

  const auto a = [&] { return registers_[at->rs1]; };
  const auto second = [&] { return registers_[at->rs2]; };
  const auto b = [&] { return second() + at->imm; };
  const auto put = [&](std::uint32_t result) { registers_[at++->rd] = result; };
  const auto multiplied = [&](std::uint32_t result) {
    stalled += spec_.multiply_issue_cycles - 1 + (at->imm & late_product_);
    put(result);
  };
  const auto loaded = [&](auto width) {
    if (!load_private<decltype(width)>(ram, a() + at->imm, registers_[at->rd])) return false;
    stalled += at++->feeds_next() & late_load_;
    return true;
  };
  const auto jump = [&] {
    spare += at->imm - 1;
    at += at->imm;
    return spare >= 0;
  };
  const auto branch = [&](bool taken) {
    if (!taken) {
      stalled += at++->leads_back() * mispredict_stall_;
      return true;
    }
    stalled += (at->leads_back() ^ 1U) * mispredict_stall_;
    return jump();
  };

  bool is_trap = false;
  while (true) {
    switch (at->kind) {
      case kOther: break;
      case kTrap: is_trap = true; break;
      case kConstant: put(at->imm); continue;
      case kMoveStack:
        if (a() + at->imm < stack_limit_) break;
        put(a() + at->imm);
        continue;
      case kAddConstant: put(a() + at->imm); continue;
      case kAdd: put(a() + second()); continue;
      case kSub: put(a() - second()); continue;
      case kSll: put(a() << (b() & 31)); continue;
      case kSrl: put(a() >> (b() & 31)); continue;
      case kSra: put(static_cast<std::int32_t>(a()) >> (b() & 31)); continue;
      case kSltu: put(a() < b() ? 1 : 0); continue;
      case kXor: put(a() ^ b()); continue;
      case kOr: put(a() | b()); continue;
      case kAnd: put(a() & b()); continue;
      case kMul: multiplied(a() * second()); continue;
      case kMulhu: multiplied((std::uint64_t{a()} * second()) >> 32); continue;
      // clang-format off
      case kLw: if (loaded(std::uint32_t{})) continue; break;
      case kLhu: if (loaded(std::uint16_t{})) continue; break;
      case kLbu: if (loaded(std::uint8_t{})) continue; break;
      case kJump: if (jump()) continue; break;
      case kBeq: if (branch(a() == second())) continue; break;
      case kBne: if (branch(a() != second())) continue; break;
      case kBlt: if (branch(static_cast<std::int32_t>(a()) < static_cast<std::int32_t>(second()))) continue; break;
      case kBge: if (branch(static_cast<std::int32_t>(a()) >= static_cast<std::int32_t>(second()))) continue; break;
      case kBltu: if (branch(a() < second())) continue; break;
      case kBgeu: if (branch(a() >= second())) continue; break;
      // clang-format on
      case kSw: {
        const std::uint32_t address = a() + at->imm;
        const std::uint32_t value = second();
        std::uint32_t before = 0;
        if (!load_private<std::uint32_t>(ram, address, before)) break;
        std::memcpy(&ram[address - ATTNSIM_FIRMWARE_BASE], &value, sizeof value);
        private_changes_ += before != value ? 1 : 0;
        ++at;
        continue;
      }
      default: __builtin_unreachable();
    }
    break;
  }
  const std::uint64_t instructions = limit - spare - (strides_.size() - (at - first));
  at_ = {static_cast<std::uint32_t>(ATTNSIM_CODE_BASE + 4 * (at - first)), instructions + stalled, instructions};
  return is_trap;
}

}  // namespace attnsim::tensix
