#include "models/tensix/riscv/image.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "base/arithmetic.h"
#include "base/error.h"
#include "models/tensix/program/abi.h"
#include "models/tensix/riscv/debug_info.h"

namespace attnsim::tensix {
namespace {

constexpr std::uint64_t kMaxSegmentBytes = 1U << 20;

[[noreturn]] void refuse(std::string_view why) { throw InputError(fmt::format("not a usable kernel binary: {}", why)); }

template <typename Header>
Header header_at(const std::string& elf, std::uint64_t offset) {
  if (offset + sizeof(Header) > elf.size()) refuse("it is cut short");
  Header header;
  std::memcpy(&header, elf.data() + offset, sizeof header);
  return header;
}

void place(const std::string& elf, const Elf32_Phdr& segment, std::uint32_t base, std::vector<std::uint8_t>& memory) {
  const std::uint64_t offset = segment.p_vaddr - base;
  if (offset + segment.p_memsz > kMaxSegmentBytes) refuse("its code or globals exceed 1 MiB");
  if (segment.p_filesz > segment.p_memsz || std::uint64_t{segment.p_offset} + segment.p_filesz > elf.size()) {
    refuse("a segment lies outside the file");
  }
  memory.resize(std::max<std::size_t>(memory.size(), round_up(offset + segment.p_memsz, 4)));
  std::copy_n(elf.data() + segment.p_offset, segment.p_filesz, memory.data() + offset);
}

/// The constant that straight-line code just before `index` leaves in the first argument.
std::optional<std::uint32_t> constant_first_argument(const std::vector<Instruction>& code, std::size_t index) {
  while (index-- > 0) {
    const Instruction& before = code[index];
    if (before.rd == kFirstArgument && before.op == Op::kAdd && before.rs1 == 0 && before.rs2 == 0) return before.imm;
    if (before.rd == kFirstArgument || before.op <= Op::kTrap || (before.op >= Op::kJal && before.op <= Op::kBgeu))
      break;
  }
  return std::nullopt;
}

}  // namespace

Image::Image(std::string elf) : elf_(std::move(elf)) {
  const auto header = header_at<Elf32_Ehdr>(elf_, 0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS32 ||
      header.e_ident[EI_DATA] != ELFDATA2LSB || header.e_machine != EM_RISCV || header.e_phnum > 16) {
    refuse("it is not a 32-bit RISC-V ELF file");
  }
  for (std::uint64_t i = 0; i < header.e_phnum; ++i) {
    const auto segment = header_at<Elf32_Phdr>(elf_, header.e_phoff + i * header.e_phentsize);
    if (segment.p_type != PT_LOAD || segment.p_memsz == 0) continue;
    if (segment.p_vaddr < ATTNSIM_PRIVATE_BASE) refuse("a segment is outside the code and private memory");
    const bool is_code = segment.p_vaddr >= ATTNSIM_CODE_BASE;
    place(elf_, segment, is_code ? ATTNSIM_CODE_BASE : ATTNSIM_PRIVATE_BASE, is_code ? read_only_ : globals_);
  }
  entry_ = header.e_entry;
  if (entry_ - ATTNSIM_CODE_BASE >= read_only_.size() || entry_ % 4 != 0) refuse("its entry point is not in its code");

  for (std::uint32_t offset = 0; offset < read_only_.size(); offset += 4) {
    std::uint32_t word = 0;
    std::memcpy(&word, &read_only_[offset], sizeof word);
    code_.push_back(decode(word, ATTNSIM_CODE_BASE + offset));
  }
  strides_ = strides_of(code_);
  for (std::size_t index = 0; index < code_.size(); ++index) {
    load_roles_.push_back(is_load(code_[index].op) ? role_of_load(code_, index) : LoadRole::kData);
    if (code_[index].op == Op::kTrap) calls_[code_[index].service()].push_back(index);
  }
}

Image::~Image() = default;

LoadRole Image::role_of_load_at(std::uint32_t pc) const { return load_roles_.at((pc - ATTNSIM_CODE_BASE) / 4); }

std::span<const std::uint32_t> Image::calls_to(std::uint32_t service) const {
  const auto found = calls_.find(service);
  return found != calls_.end() ? std::span(found->second) : std::span<const std::uint32_t>();
}

bool Image::may_call(std::uint32_t service, std::uint32_t first_argument) const {
  return has_call(service, first_argument, true);
}

bool Image::names_in_call(std::uint32_t service, std::uint32_t first_argument) const {
  return has_call(service, first_argument, false);
}

bool Image::has_call(std::uint32_t service, std::uint32_t first_argument, bool or_computed) const {
  return std::ranges::any_of(calls_to(service), [&](std::uint32_t index) {
    const std::optional<std::uint32_t> constant = constant_first_argument(code_, index);
    return constant ? *constant == first_argument : or_computed;
  });
}

std::vector<Frame> Image::frames_at(std::uint32_t pc) const {
  if (!debug_info_) debug_info_ = std::make_unique<DebugInfo>(elf_);
  return debug_info_->frames_at(pc);
}

}  // namespace attnsim::tensix
