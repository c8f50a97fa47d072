// The hart's fast path, which interprets strides. It must leave the hart exactly as Hart::step would.
#include <cstring>
#include <utility>

#include "models/tensix/riscv/hart.h"

namespace attnsim::tensix {

using Kind = Stride::Kind;

/// The state of one sprint. Each runner (a Stride::Run) makes one, executes its strides, and goes on to the next runner
/// by a tail call.
class Hart::Sprint {
 public:
  /// A Stride::Run for strides of these kinds in a row.
  template <Kind... kKinds>
  [[gnu::flatten]] static Stride::End run(Hart& hart, const Stride* at, std::intptr_t horizon, std::uint32_t stalled) {
    Sprint sprint(hart, at, horizon, stalled);
    Flow flow = Flow::kNext;
    static_cast<void>((((flow = sprint.take<kKinds>()) == Flow::kNext) && ...));
    if (flow == Flow::kStop)
      return {sprint.at_, static_cast<std::int32_t>(sprint.spare() >> kStrideBits), sprint.stalled_};
    return sprint.at_->run(hart, sprint.at_, sprint.horizon_, sprint.stalled_);
  }

 private:
  enum class Flow : std::uint8_t { kNext, kJumped, kStop };
  static constexpr int kStrideBits = 4;
  static_assert(sizeof(Stride) == 1U << kStrideBits);

  Sprint(Hart& hart, const Stride* at, std::intptr_t horizon, std::uint32_t stalled)
      : hart_(hart), at_(at), horizon_(horizon), stalled_(stalled) {}

  template <Kind kKind>
  Flow take() {
    const std::uint32_t a = hart_.registers_[at_->rs1];
    const std::uint32_t second = hart_.registers_[at_->rs2];
    const std::uint32_t b = second + at_->imm;
    switch (kKind) {
      case Kind::kStop: return Flow::kStop;
      case Kind::kMoveStack: return a + at_->imm < hart_.stack_limit_ ? Flow::kStop : put(a + at_->imm);
      case Kind::kAddConstant: return put(a + at_->imm);
      case Kind::kAdd: return put(a + second);
      case Kind::kSub: return put(a - second);
      case Kind::kSll: return put(a << (b & 31));
      case Kind::kSrl: return put(a >> (b & 31));
      case Kind::kSra: return put(static_cast<std::int32_t>(a) >> (b & 31));
      case Kind::kSltu: return put(a < b ? 1 : 0);
      case Kind::kXor: return put(a ^ b);
      case Kind::kOr: return put(a | b);
      case Kind::kAnd: return put(a & b);
      case Kind::kMul: return put_late(a * second);
      case Kind::kMulhu: return put_late((std::uint64_t{a} * second) >> 32);
      case Kind::kDivu: return second == 0 ? Flow::kStop : put_divided(a, a / second);
      case Kind::kRemu: return second == 0 ? Flow::kStop : put_divided(a, a % second);
      case Kind::kLw: return load<std::uint32_t>(a + at_->imm);
      case Kind::kLhu: return load<std::uint16_t>(a + at_->imm);
      case Kind::kLbu: return load<std::uint8_t>(a + at_->imm);
      case Kind::kSw: return store<std::uint32_t>(a + at_->imm, second);
      case Kind::kSb: return store<std::uint8_t>(a + at_->imm, second);
      case Kind::kBeq: return branch(a == second);
      case Kind::kBne: return branch(a != second);
      case Kind::kBlt: return branch(static_cast<std::int32_t>(a) < static_cast<std::int32_t>(second));
      case Kind::kBge: return branch(static_cast<std::int32_t>(a) >= static_cast<std::int32_t>(second));
      case Kind::kBltu: return branch(a < second);
      case Kind::kBgeu: return branch(a >= second);
      case Kind::kJump: return jump(at_->imm);
      case Kind::kCall: return call();
      case Kind::kReturn: return return_to((a + at_->imm) & ~1U);
    }
  }

  std::intptr_t spare() const { return horizon_ - reinterpret_cast<std::intptr_t>(at_); }
  void stall(Stride::Stall cause) { stalled_ += hart_.stall_cycles_[static_cast<std::size_t>(cause)]; }

  Flow put(std::uint32_t result) {
    hart_.registers_[at_++->rd] = result;
    return Flow::kNext;
  }
  Flow put_late(std::uint32_t result) {
    stall(at_->stall);
    return put(result);
  }
  Flow put_divided(std::uint32_t dividend, std::uint32_t result) {
    stalled_ += hart_.divide_cycles(dividend) - 1;
    return put(result);
  }

  /// One comparison finds an access that is misaligned or lies outside private memory.
  template <typename Value>
  bool is_private(std::uint32_t offset) const {
    return std::rotr(offset, sizeof(Value) / 2) < hart_.ram_words_ * (4 / sizeof(Value));
  }
  template <typename Value>
  Value read(std::uint32_t offset) const {
    Value value;
    std::memcpy(&value, &hart_.ram_[offset], sizeof value);
    return value;
  }
  template <typename Value>
  Flow load(std::uint32_t offset) {
    if (!is_private<Value>(offset)) [[unlikely]]
      return Flow::kStop;
    return put_late(read<Value>(offset));
  }
  template <typename Value>
  Flow store(std::uint32_t offset, Value value) {
    if (!is_private<Value>(offset)) [[unlikely]]
      return Flow::kStop;
    hart_.private_changes_ += read<Value>(offset) != value ? 1 : 0;
    std::memcpy(&hart_.ram_[offset], &value, sizeof value);
    ++at_;
    return Flow::kNext;
  }

  Flow jump(std::ptrdiff_t distance) {
    horizon_ += (distance - 1) << kStrideBits;
    at_ += distance;
    if (spare() < 0) [[unlikely]]
      return Flow::kStop;
    return Flow::kJumped;
  }
  Flow branch(bool taken) {
    if (!taken) {
      stall(at_++->stall);
      return Flow::kNext;
    }
    stall(static_cast<Stride::Stall>(at_->rd));
    return jump(at_->imm);
  }
  Flow call() {
    if (hart_.call_depth_ == hart_.calls_.size()) return Flow::kStop;
    hart_.calls_[hart_.call_depth_++] = hart_.pc_of(at_);
    hart_.registers_[kReturnAddress] = hart_.pc_of(at_) + 4;
    return jump(at_->imm);
  }
  Flow return_to(std::uint32_t target) {
    const std::uint32_t pc = hart_.pc_of(at_);
    const bool is_in_code = target - ATTNSIM_CODE_BASE < 4 * hart_.code_.size();
    if (hart_.calls().empty() || target != hart_.calls().back() + 4 || target == pc || !is_in_code) return Flow::kStop;
    --hart_.call_depth_;
    hart_.registers_[kScratchRegister] = pc + 4;
    stall(Stride::Stall::kMisprediction);
    return jump(static_cast<std::int32_t>(target - pc) / 4);
  }

  Hart& hart_;
  const Stride* at_;
  std::intptr_t horizon_;
  std::uint32_t stalled_;
};

namespace {

constexpr std::size_t kKinds = static_cast<std::size_t>(Kind::kReturn) + 1;
constexpr std::size_t kPaired = static_cast<std::size_t>(Kind::kStop) + 1;

template <std::size_t... kIndex>
constexpr auto single_runners(std::index_sequence<kIndex...> /*kinds*/) {
  return std::array{&Hart::Sprint::run<static_cast<Kind>(kIndex)>...};
}

template <std::size_t... kIndex>
constexpr auto pair_runners(std::index_sequence<kIndex...> /*pairs*/) {
  return std::array{&Hart::Sprint::run<static_cast<Kind>(kIndex / kPaired), static_cast<Kind>(kIndex % kPaired)>...};
}

}  // namespace

Stride::Run runner_for(Kind kind, Kind next) {
  static constexpr auto kSingles = single_runners(std::make_index_sequence<kKinds>());
  static constexpr auto kPairs = pair_runners(std::make_index_sequence<(kPaired - 1) * kPaired>());
  const auto index = static_cast<std::size_t>(kind);
  return kind < Kind::kStop && next <= Kind::kStop ? kPairs[index * kPaired + static_cast<std::size_t>(next)]
                                                   : kSingles[index];
}

}  // namespace attnsim::tensix
