#include "models/tensix/riscv/host_code.h"

#if defined(__x86_64__) && __has_include(<xbyak/xbyak.h>)

#include <xbyak/xbyak.h>

#include <cstddef>
#include <map>
#include <stdexcept>

#include "models/tensix/abi.h"

namespace attnsim::tensix {
namespace {

/// Each stride's code stands alone, with the hart's registers in memory, so that a sprint can start at any. It keeps
/// the arguments of Entry where they arrive, and works in rax, r9 and r10.
class X64Code final : public HostCode, Xbyak::CodeGenerator {
  using Kind = Stride::Kind;

 public:
  X64Code(std::span<const Stride> strides, std::span<const Kind> kinds)
      : CodeGenerator(kMostBytesPerStride * (strides.size() + 1), Xbyak::DontSetProtectRWE) {
    write_stops(strides.size());
    // Returns look their targets up in this table, so it must not move.
    entries_.reserve(strides.size());
    for (index_ = 0; index_ < strides.size(); ++index_) {
      entries_.push_back(getCurr<Entry>());
      if (const auto label = ahead_.find(index_); label != ahead_.end()) L(label->second);
      stride_ = strides[index_];
      translate(kinds[index_]);
    }
    ahead_.clear();
    setProtectModeRE();
  }

 private:
  /// With its stop. A return is the longest, at about 120. Room that is not used takes no memory.
  static constexpr std::size_t kMostBytesPerStride = 192;
  static constexpr Xbyak::Reg64 kRegisters = Xbyak::util::rdi;
  static constexpr Xbyak::Reg64 kRam = Xbyak::util::rsi;
  static constexpr Xbyak::Reg32 kHorizon = Xbyak::util::edx;
  static constexpr Xbyak::Reg32 kStalled = Xbyak::util::ecx;
  static constexpr Xbyak::Reg64 kCalls = Xbyak::util::r8;

  Xbyak::Address guest(std::uint8_t number) const { return dword[kRegisters + 4 * number]; }
  Xbyak::Address field(std::size_t offset) const { return dword[kRegisters + offset - offsetof(Workspace, registers)]; }
  std::uint32_t pc() const { return ATTNSIM_CODE_BASE + 4 * index_; }
  /// Ends the sprint before the stride at hand, which must have changed nothing yet.
  const void* stop() const { return stops_[index_]; }

  void write_stops(std::size_t count) {
    stop_at_eax_ = getCurr();
    mov(r9, std::uint64_t{SprintEnd::kNoTrap} << 32);
    or_(rax, r9);
    return_end();
    for (std::uint32_t index = 0; index < count; ++index) {
      stops_.push_back(getCurr());
      mov(eax, index);
      jmp(stop_at_eax_);
    }
  }

  /// A SprintEnd is returned in rax, which holds its first half already, and rdx.
  void return_end() {
    static_assert(offsetof(SprintEnd, trap) == 4 && offsetof(SprintEnd, spare) == 8 && sizeof(SprintEnd) == 16);
    sub(kHorizon, eax);
    shl(kStalled.cvt64(), 32);
    or_(kHorizon.cvt64(), kStalled.cvt64());
    ret();
  }

  void translate(Kind kind) {
    switch (kind) {
      case Kind::kStop: return end_sprint();
      case Kind::kSw: return store(r9d);
      case Kind::kSb: return store(r9b);
      case Kind::kBeq: return branch([this](auto& over) { jne(over); });
      case Kind::kBne: return branch([this](auto& over) { je(over); });
      case Kind::kBlt: return branch([this](auto& over) { jge(over); });
      case Kind::kBge: return branch([this](auto& over) { jl(over); });
      case Kind::kBltu: return branch([this](auto& over) { jae(over); });
      case Kind::kBgeu: return branch([this](auto& over) { jb(over); });
      case Kind::kJump: return jump();
      case Kind::kCall: return call_function();
      case Kind::kReturn: return return_from_function();
      default: break;
    }
    if (kind == Kind::kAddConstant && stride_.rs1 == 0) return mov(guest(stride_.rd), stride_.imm);
    mov(eax, guest(stride_.rs1));
    compute(kind);
    mov(guest(stride_.rd), eax);
    stall(stride_.stall);
  }

  /// From the first operand in eax to the result there.
  void compute(Kind kind) {
    switch (kind) {
      case Kind::kMoveStack: return move_stack();
      case Kind::kAddConstant: return add_immediate();
      case Kind::kAdd: return add(eax, guest(stride_.rs2));
      case Kind::kSub: return sub(eax, guest(stride_.rs2));
      case Kind::kXor: return with_second([this](const auto& second) { xor_(eax, second); });
      case Kind::kOr: return with_second([this](const auto& second) { or_(eax, second); });
      case Kind::kAnd: return with_second([this](const auto& second) { and_(eax, second); });
      case Kind::kSll: return with_count([this](const auto& count) { shl(eax, count); });
      case Kind::kSrl: return with_count([this](const auto& count) { shr(eax, count); });
      case Kind::kSra: return with_count([this](const auto& count) { sar(eax, count); });
      case Kind::kSltu:
        with_second([this](const auto& second) { cmp(eax, second); });
        setb(al);
        return movzx(eax, al);
      case Kind::kMul: return imul(eax, guest(stride_.rs2));
      case Kind::kMulhu:
        mov(r9d, guest(stride_.rs2));
        imul(rax, r9);
        return shr(rax, 32);
      case Kind::kDivu:
      case Kind::kRemu: return divide(kind == Kind::kRemu);
      case Kind::kLw: return mov(eax, dword[private_address(4)]);
      case Kind::kLhu: return movzx(eax, word[private_address(2)]);
      case Kind::kLbu: return movzx(eax, byte[private_address(1)]);
      default: throw std::logic_error("a kind of stride has no translation");
    }
  }

  void end_sprint() {
    const std::uint32_t trap = stride_.is_trap() ? stride_.imm : SprintEnd::kNoTrap;
    mov(rax, std::uint64_t{trap} << 32 | index_);
    return_end();
  }

  void stall(Stride::Stall cause) {
    if (cause != Stride::Stall::kNone) add(kStalled, field(offsetof(Workspace, stalls) + 4 * static_cast<int>(cause)));
  }

  void add_immediate() {
    if (stride_.imm != 0) add(eax, stride_.imm);
  }

  void move_stack() {
    add_immediate();
    cmp(eax, field(offsetof(Workspace, stack_limit)));
    jb(stop());
  }

  template <typename Write>
  void with_second(Write write) {
    stride_.rs2 == 0 ? write(static_cast<std::uint32_t>(stride_.imm)) : write(guest(stride_.rs2));
  }

  template <typename Write>
  void with_count(Write write) {
    if (stride_.rs2 == 0) return write(stride_.imm & 31);
    // A count must be in cl.
    mov(r9d, kStalled);
    mov(ecx, guest(stride_.rs2));
    write(cl);
    mov(kStalled, r9d);
  }

  void divide(bool wants_remainder) {
    cmp(guest(stride_.rs2), 0);
    je(stop());
    // As Workspace::divide_cycles: the top bit of 4a + 2 is at the width of a, plus one.
    lea(r9, ptr[rax * 4 + 2]);
    bsr(r9, r9);
    cmp(r9d, field(offsetof(Workspace, divide_min_cycles)));
    cmovb(r9d, field(offsetof(Workspace, divide_min_cycles)));
    cmp(r9d, field(offsetof(Workspace, divide_max_cycles)));
    cmova(r9d, field(offsetof(Workspace, divide_max_cycles)));
    lea(kStalled, ptr[kStalled.cvt64() + r9 - 1]);
    // A division takes edx.
    mov(r9d, kHorizon);
    xor_(edx, edx);
    div(guest(stride_.rs2));
    if (wants_remainder) mov(eax, edx);
    mov(kHorizon, r9d);
  }

  /// From the base in eax. One comparison finds an access that is misaligned or lies outside private memory.
  Xbyak::RegExp private_address(int bytes) {
    add_immediate();
    if (bytes > 1) ror(eax, bytes / 2);
    if (bytes == 4) {
      cmp(eax, field(offsetof(Workspace, ram_words)));
    } else {
      imul(r9d, field(offsetof(Workspace, ram_words)), 4 / bytes);
      cmp(eax, r9d);
    }
    jae(stop());
    return kRam + rax * bytes;
  }

  /// `value` is as much of r9 as is stored.
  void store(const Xbyak::Reg& value) {
    mov(eax, guest(stride_.rs1));
    const Xbyak::Address target = ptr[private_address(static_cast<int>(value.getBit()) / 8)];
    mov(r9d, guest(stride_.rs2));
    xor_(r10d, r10d);
    cmp(target, value);
    setne(r10b);
    add(qword[field(offsetof(Workspace, private_changes)).getRegExp()], r10);
    mov(target, value);
  }

  template <typename Skip>
  void branch(Skip skip_unless_taken) {
    mov(eax, guest(stride_.rs1));
    cmp(eax, guest(stride_.rs2));
    Xbyak::Label not_taken;
    skip_unless_taken(not_taken);
    stall(static_cast<Stride::Stall>(stride_.rd));
    jump();
    L(not_taken);
    stall(stride_.stall);
  }

  void jump() {
    const std::uint32_t target = index_ + stride_.imm;
    add(kHorizon, stride_.imm - 1);
    cmp(kHorizon, target);
    target > index_ ? jge(ahead_[target], T_NEAR) : jge(reinterpret_cast<const void*>(entries_[target]));
    jmp(stops_[target]);
  }

  void call_function() {
    mov(eax, field(offsetof(Workspace, call_depth)));
    cmp(eax, field(offsetof(Workspace, call_room)));
    jae(stop());
    mov(dword[kCalls + rax * 4], pc());
    inc(field(offsetof(Workspace, call_depth)));
    mov(guest(kReturnAddress), pc() + 4);
    jump();
  }

  /// Only to just after the last call, and to another instruction than itself.
  void return_from_function() {
    mov(r9d, field(offsetof(Workspace, call_depth)));
    sub(r9d, 1);
    jb(stop());
    mov(eax, guest(stride_.rs1));
    add(eax, stride_.imm - 4);
    and_(eax, ~1U);
    cmp(eax, dword[kCalls + r9 * 4]);
    jne(stop());
    sub(eax, ATTNSIM_CODE_BASE - 4);
    shr(eax, 2);
    cmp(eax, index_);
    je(stop());
    cmp(eax, stops_.size() - 1);
    jae(stop());
    mov(field(offsetof(Workspace, call_depth)), r9d);
    mov(guest(kScratchRegister), pc() + 4);
    stall(Stride::Stall::kMisprediction);
    lea(kHorizon, ptr[kHorizon.cvt64() + rax - index_ - 1]);
    cmp(kHorizon, eax);
    jl(stop_at_eax_);
    mov(r9, reinterpret_cast<std::uintptr_t>(entries_.data()));
    jmp(ptr[r9 + rax * sizeof(Entry)]);
  }

  std::uint32_t index_ = 0;
  Stride stride_;
  const void* stop_at_eax_ = nullptr;
  std::vector<const void*> stops_;
  std::map<std::uint32_t, Xbyak::Label> ahead_;  ///< The targets of forward jumps.
};

}  // namespace

std::unique_ptr<HostCode> HostCode::of(std::span<const Stride> strides, std::span<const Stride::Kind> kinds) {
  try {
    return std::make_unique<X64Code>(strides, kinds);
  } catch (const Xbyak::Error& error) {
    if (error != Xbyak::ERR_CANT_ALLOC && error != Xbyak::ERR_CANT_PROTECT) throw;
    return nullptr;
  }
}

}  // namespace attnsim::tensix

#else

namespace attnsim::tensix {

std::unique_ptr<HostCode> HostCode::of(std::span<const Stride> /*strides*/, std::span<const Stride::Kind> /*kinds*/) {
  return nullptr;
}

}  // namespace attnsim::tensix

#endif
