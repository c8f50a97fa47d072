#include "models/tensix/riscv/hart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "models/common/schedule/event_queue.h"

namespace attnsim::tensix {
namespace {

using enum Op;

constexpr std::uint32_t kFirmwareBytes = ATTNSIM_PRIVATE_BASE - ATTNSIM_FIRMWARE_BASE;
static_assert(sizeof(attnsim_firmware) <= kFirmwareBytes);
constexpr std::uint32_t kLineBytes = 16;

constexpr std::int32_t as_signed(std::uint32_t value) { return static_cast<std::int32_t>(value); }

std::uint32_t divide(Op op, std::uint32_t a, std::uint32_t b) {
  const bool wants_remainder = op == kRem || op == kRemu;
  if (b == 0) return wants_remainder ? a : ~0U;
  if (op == kDivu || op == kRemu) return wants_remainder ? a % b : a / b;
  const std::int64_t dividend = as_signed(a);
  return static_cast<std::uint32_t>(wants_remainder ? dividend % as_signed(b) : dividend / as_signed(b));
}

std::uint32_t multiply(Op op, std::uint32_t a, std::uint32_t b) {
  switch (op) {
    case kMul: return a * b;
    case kMulh: return (std::int64_t{as_signed(a)} * as_signed(b)) >> 32;
    case kMulhsu: return (std::int64_t{as_signed(a)} * std::int64_t{b}) >> 32;
    default: return (std::uint64_t{a} * b) >> 32;
  }
}

std::uint32_t extended(Op load, std::uint32_t value) {
  if (load == kLb) return static_cast<std::uint32_t>(as_signed(value << 24) >> 24);
  return load == kLh ? static_cast<std::uint32_t>(as_signed(value << 16) >> 16) : value;
}

std::uint32_t read_bytes(const std::uint8_t* bytes, std::uint32_t size) {
  if (size != 4) return size == 1 ? bytes[0] : bytes[0] | bytes[1] << 8;
  std::uint32_t value = 0;
  std::memcpy(&value, bytes, 4);
  return value;
}

void write_bytes(std::uint8_t* bytes, std::uint32_t size, std::uint32_t value) {
  if (size == 4) {
    std::memcpy(bytes, &value, 4);
    return;
  }
  bytes[0] = value;
  if (size == 2) bytes[1] = value >> 8;
}

/// Which bits of an ALU result are undefined. Masks and shifts are exact, so that picking the defined half of a word
/// raises no alarm.
std::uint32_t undefined_result(Op op, Word a, Word b) {
  const std::uint32_t either = a.undefined | b.undefined;
  switch (op) {
    case kAnd: return either & (a.value | a.undefined) & (b.value | b.undefined);
    case kOr: return either & (~a.value | a.undefined) & (~b.value | b.undefined);
    case kXor: return either;
    case kSll: return b.undefined != 0 ? ~0U : a.undefined << (b.value & 31);
    case kSrl: return b.undefined != 0 ? ~0U : a.undefined >> (b.value & 31);
    case kSra: return b.undefined != 0 ? ~0U : as_signed(a.undefined) >> (b.value & 31);
    case kAdd:
    case kSub:
    case kMul: return either | (0 - either);
    default: return either != 0 ? ~0U : 0;
  }
}

/// The extra cycles of each Stride::Stall.
std::array<std::uint32_t, 5> stalls_of(const RiscvSpec& spec) {
  const std::uint32_t product = spec.multiply_issue_cycles - 1;
  return {0, spec.private_load_cycles > 1 ? 1U : 0, product,
          product + (spec.multiply_cycles > spec.multiply_issue_cycles ? 1 : 0),
          static_cast<std::uint32_t>(spec.mispredict_cycles - 1)};
}

}  // namespace

Hart::Hart(const Image& image, const RiscvSpec& spec, std::uint32_t ram_bytes, Cycle start)
    : image_(image),
      spec_(spec),
      code_(image.code()),
      strides_(image.strides()),
      kernel_start_(image.entry() + 4),
      kernel_bytes_(ATTNSIM_CODE_BASE + 4 * image.code().size() - kernel_start_),
      stack_limit_(ATTNSIM_PRIVATE_BASE + image.globals().size()),
      ram_words_((kFirmwareBytes + ram_bytes) / 4),
      stall_cycles_(stalls_of(spec)),
      at_{image.entry(), start, 0},
      ram_(kFirmwareBytes + ram_bytes) {
  // A stride looks only one instruction ahead for a use of its result.
  if (spec.private_load_cycles > 2 || spec.multiply_cycles > spec.multiply_issue_cycles + 1) sprint_from_ = kNever;
  if (image.globals().size() > ram_bytes) {
    throw InputError(fmt::format("a kernel's globals take {} bytes, but its processor has {} bytes of private RAM",
                                 image.globals().size(), ram_bytes));
  }
  std::ranges::copy(image.globals(), &ram_[kFirmwareBytes]);
  registers_[kStackPointer] = ATTNSIM_PRIVATE_BASE + ram_bytes;
}

[[gnu::flatten]] Hart::Stop Hart::run(std::uint64_t limit) {
  // The hart usually stops at an access to L1 twice: once while it runs ahead, and again when the chip has caught up.
  const bool is_at_l1 =
      at_.instructions == stopped_access_.instruction && (stop_ == Stop::kLoad || stop_ == Stop::kStore);
  if (is_at_l1 && at_.instructions < limit) return stop_;
  while (true) {
    const bool has_room = at_.instructions + Stride::kLongestStraight < limit;
    if (has_room && sprint(std::min<std::uint64_t>(limit - at_.instructions, kLongestSprint))) return Stop::kTrap;
    if (at_.instructions >= limit) return Stop::kBudget;
    if (!step()) return stop_;
    ++at_.instructions;
  }
}

[[gnu::noinline, gnu::flatten]] bool Hart::step() {
  const std::size_t index = (at_.pc - ATTNSIM_CODE_BASE) / 4;
  if (index >= code_.size()) return halt(Stop::kWildJump);
  const Instruction instruction = code_[index];
  await_register(instruction.rs1);
  await_register(instruction.rs2);
  if (undefined_registers_ != 0 && !track_undefined(instruction)) return halt(Stop::kUndefinedUse);
  return execute(instruction);
}

bool Hart::halt(Stop stop) {
  stop_ = stop;
  return false;
}

bool Hart::halt_at_access(Stop stop, std::uint32_t address, std::uint32_t bytes) {
  stopped_access_ = {at_.instructions, address, bytes};
  return halt(stop);
}

bool Hart::execute(const Instruction& instruction) {
  const std::uint32_t a = registers_[instruction.rs1];
  const std::uint32_t second = registers_[instruction.rs2];
  const std::uint32_t b = second + instruction.imm;
  // The predictor takes backward branches and falls through forward ones.
  const auto branch = [&](bool taken) {
    at_.time += taken == (instruction.imm < 0) ? Cycle{1} : spec_.mispredict_cycles;
    at_.pc += taken ? instruction.imm : 4;
    return true;
  };
  std::uint32_t result = 0;
  switch (instruction.op) {
    case kIllegal: return halt(Stop::kIllegalInstruction);
    case kTrap:
      for (std::uint32_t i = 0; i < instruction.argument_count(); ++i) await_register(kFirstArgument + i);
      trap_ = instruction.imm;
      return halt(Stop::kTrap);
    case kFence: cached_lines_.clear(); break;
    case kJal: return jump(instruction, at_.pc + instruction.imm);
    case kJalr: return jump(instruction, (a + instruction.imm) & ~1U);
    case kBeq: return branch(a == second);
    case kBne: return branch(a != second);
    case kBlt: return branch(as_signed(a) < as_signed(second));
    case kBge: return branch(as_signed(a) >= as_signed(second));
    case kBltu: return branch(a < second);
    case kBgeu: return branch(a >= second);
    case kConstant:
    case kAdd: result = a + b; break;
    case kSub: result = a - b; break;
    case kSll: result = a << (b & 31); break;
    case kSlt: result = as_signed(a) < as_signed(b) ? 1 : 0; break;
    case kSltu: result = a < b ? 1 : 0; break;
    case kXor: result = a ^ b; break;
    case kSrl: result = a >> (b & 31); break;
    case kSra: result = as_signed(a) >> (b & 31); break;
    case kOr: result = a | b; break;
    case kAnd: result = a & b; break;
    case kMul:
    case kMulh:
    case kMulhsu:
    case kMulhu:
      result = multiply(instruction.op, a, b);
      set_ready(instruction.rd, at_.time + spec_.multiply_cycles);
      at_.time += spec_.multiply_issue_cycles - 1;
      break;
    case kDiv:
    case kDivu:
    case kRem:
    case kRemu:
      result = divide(instruction.op, a, b);
      at_.time += divide_cycles(a) - 1;
      break;
    default: return access(instruction);
  }
  if (instruction.rd == kStackPointer && result < stack_limit_) return halt(Stop::kStackOverflow);
  registers_[instruction.rd] = result;
  ++at_.time;
  at_.pc += 4;
  return true;
}

bool Hart::jump(const Instruction& instruction, std::uint32_t target) {
  if (target == at_.pc) return halt(Stop::kJumpToSelf);
  if (target % 4 != 0 || (target - ATTNSIM_CODE_BASE) / 4 >= image_.code().size()) return halt(Stop::kWildJump);
  if (instruction.rd == kReturnAddress) {
    if (call_depth_ == kMaxCallDepth) return halt(Stop::kStackOverflow);
    if (call_depth_ == calls_.size()) calls_.emplace_back();
    calls_[call_depth_++] = at_.pc;
  } else if (!calls().empty() && target == calls().back() + 4) {
    --call_depth_;
  }
  registers_[instruction.rd] = at_.pc + 4;
  at_.time += instruction.op == kJal ? Cycle{1} : spec_.mispredict_cycles;
  at_.pc = target;
  return true;
}

bool Hart::access(const Instruction& instruction) {
  const std::uint32_t size = access_bytes(instruction.op);
  const std::uint32_t exact = registers_[instruction.rs1] + instruction.imm;
  const std::uint32_t target = exact & ~(size - 1);
  if (exact != target && stopped_access_.instruction != at_.instructions)
    return halt_at_access(Stop::kMisaligned, target, size);
  const std::uint32_t offset = target - ATTNSIM_FIRMWARE_BASE;
  if (is_store(instruction.op)) {
    if (offset >= ram_.size()) return halt_at_access(Stop::kStore, target, size);
    const std::uint32_t before = read_bytes(&ram_[offset], size);
    write_bytes(&ram_[offset], size, registers_[instruction.rs2]);
    if (undefined_registers_ != 0 && undefined_[instruction.rs2] != 0) {
      ram_undefined_.resize(ram_.size());
      sprint_from_ = kNever;
    }
    if (!ram_undefined_.empty()) write_bytes(&ram_undefined_[offset], size, undefined_[instruction.rs2]);
    private_changes_ += before != read_bytes(&ram_[offset], size) ? 1 : 0;
  } else if (offset < ram_.size()) {
    const std::uint32_t undefined = ram_undefined_.empty() ? 0 : read_bytes(&ram_undefined_[offset], size);
    deliver(instruction, {read_bytes(&ram_[offset], size), undefined}, at_.time + spec_.private_load_cycles);
  } else if (target - ATTNSIM_CODE_BASE < image_.read_only().size()) {
    deliver(instruction, {read_bytes(&image_.read_only()[target - ATTNSIM_CODE_BASE], size), 0},
            at_.time + spec_.private_load_cycles);
  } else {
    return halt_at_access(Stop::kLoad, target, size);
  }
  ++at_.time;
  at_.pc += 4;
  return true;
}

void Hart::await_register(std::uint8_t reg) {
  if (((late_registers_ >> reg) & 1U) != 0) stall_until(ready_[reg]);
}

void Hart::set_ready(std::uint8_t reg, Cycle ready) {
  late_registers_ = (at_.time < sprint_from_ ? late_registers_ : 0) | std::uint64_t{1} << reg;
  ready_[reg] = ready;
  sprint_from_ = std::max(sprint_from_, ready);
}

void Hart::deliver(const Instruction& load, Word word, Cycle ready) {
  registers_[load.rd] = extended(load.op, word.value);
  set_ready(load.rd, ready);
  set_undefined(load.rd, extended(load.op, word.undefined));
}

void Hart::set_undefined(std::uint8_t reg, std::uint32_t bits) {
  if ((bits | undefined_registers_) == 0) return;
  undefined_[reg] = bits;
  undefined_registers_ &= ~(std::uint64_t{1} << reg);
  if (bits != 0) undefined_registers_ |= std::uint64_t{1} << reg;
}

[[gnu::noinline]] bool Hart::track_undefined(const Instruction& instruction) {
  bool clean = true;
  const auto must_be_defined = [&](std::uint8_t reg) {
    clean &= undefined_[reg] == 0;
    set_undefined(reg, 0);
  };
  if (instruction.op >= kAdd) {
    const Word a = {registers_[instruction.rs1], undefined_[instruction.rs1]};
    const Word b = {registers_[instruction.rs2] + instruction.imm, undefined_[instruction.rs2]};
    set_undefined(instruction.rd, undefined_result(instruction.op, a, b));
    return true;
  }
  must_be_defined(instruction.rs1);
  if (is_branch(instruction.op)) must_be_defined(instruction.rs2);
  if (instruction.op == kTrap && instruction.service() != ATTNSIM_PRINT) {
    for (std::uint32_t i = 0; i < instruction.argument_count(); ++i) must_be_defined(kFirstArgument + i);
  }
  set_undefined(instruction.rd, 0);
  return clean;
}

void Hart::finish(Cycle cost, std::uint32_t result) {
  registers_[kFirstArgument] = result;
  set_undefined(kFirstArgument, 0);
  finish(cost);
}

void Hart::finish_load(Word word) {
  const std::uint32_t line = address() / kLineBytes;
  const bool hit = std::ranges::find(cached_lines_, line) != cached_lines_.end();
  if (!hit) cached_lines_.push_back(line);
  if (cached_lines_.size() > spec_.l1_cache_lines) cached_lines_.erase(cached_lines_.begin());
  if (word.undefined != 0) undefined_source_ = at_.pc;
  deliver(instruction(), word, at_.time + (hit ? spec_.l1_cached_load_cycles : spec_.l1_load_cycles));
  finish(1);
}

void Hart::finish_store() {
  const std::uint32_t target = address();
  const std::uint32_t end = target + accessed_bytes();
  // Stores in a row merge; whichever breaks the row pays for writing out the partial block.
  const bool merges =
      target == next_merging_store_ || (target % kLineBytes == 0 && next_merging_store_ % kLineBytes == 0);
  stall_until(store_port_free_);
  store_port_free_ = at_.time + (merges ? spec_.l1_merged_store_cycles : spec_.l1_store_cycles);
  next_merging_store_ = end;
  finish(1);
}

std::string Hart::text_at(std::uint32_t address) const {
  constexpr std::size_t kMaxLength = 1024;
  const bool in_code = address >= ATTNSIM_CODE_BASE;
  const std::vector<std::uint8_t>& memory = in_code ? image_.read_only() : ram_;
  std::string text;
  for (std::size_t at = address - (in_code ? ATTNSIM_CODE_BASE : ATTNSIM_FIRMWARE_BASE);
       at < memory.size() && memory[at] != 0 && text.size() < kMaxLength; ++at) {
    text += static_cast<char>(memory[at]);
  }
  return text;
}

}  // namespace attnsim::tensix
