#include "models/tensix/riscv/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

namespace attnsim::tensix {
namespace {

constexpr int kMaxDepth = 200;
constexpr int kMaxEntries = 2'000'000;

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

Dwarf_Word number_of(Dwarf_Die& die, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr(&die, attribute, &found), &value) == 0 ? value : 0;
}

/// Appends the functions around `pc`, outermost first. `budget` bounds the walk of a damaged tree.
bool find_functions(Dwarf_Die& parent, Dwarf_Addr pc, int depth, int& budget, std::vector<Dwarf_Die>& functions) {
  Dwarf_Die child;
  if (depth > kMaxDepth || dwarf_child(&parent, &child) != 0) return false;
  do {
    const int tag = dwarf_tag(&child);
    const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    if (is_function && dwarf_haspc(&child, pc) == 1) {
      functions.push_back(child);
      find_functions(child, pc, depth + 1, budget, functions);
      return true;
    }
    if (dwarf_haschildren(&child) > 0 && find_functions(child, pc, depth + 1, budget, functions)) return true;
  } while (--budget > 0 && dwarf_siblingof(&child, &child) == 0);
  return false;
}

std::vector<Frame> frames_in_unit(Dwarf_Die& unit, Dwarf_Addr pc) {
  Dwarf_Line* line = dwarf_getsrc_die(&unit, pc);
  Dwarf_Files* files = nullptr;
  std::size_t file_count = 0;
  int number = 0;
  if (line == nullptr || dwarf_lineno(line, &number) != 0 || dwarf_getsrcfiles(&unit, &files, &file_count) != 0)
    return {};

  std::vector<Dwarf_Die> functions;
  int budget = kMaxEntries;
  find_functions(unit, pc, 0, budget, functions);
  std::vector<Frame> frames = {
      {"", text_or_empty(dwarf_linesrc(line, nullptr, nullptr)), static_cast<std::uint32_t>(number)}};
  for (auto function = functions.rbegin(); function != functions.rend(); ++function) {
    frames.back().function = text_or_empty(dwarf_diename(&*function));
    if (dwarf_tag(&*function) != DW_TAG_inlined_subroutine) break;
    const char* file = dwarf_filesrc(files, number_of(*function, DW_AT_call_file), nullptr, nullptr);
    frames.push_back({"", text_or_empty(file), static_cast<std::uint32_t>(number_of(*function, DW_AT_call_line))});
  }
  return frames;
}

/// Whether libdw can safely read the binary, which may come from someone else's trace. Compressed sections can ask for
/// any amount of memory, and links to other debug files would make libdw open them.
bool is_self_contained(Elf* elf) {
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return false;
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr; section = elf_nextscn(elf, section)) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || (header.sh_flags & SHF_COMPRESSED) != 0) return false;
    const std::string name = text_or_empty(elf_strptr(elf, names, header.sh_name));
    if (name.starts_with(".zdebug") || name.starts_with(".gnu_debug") || name == ".debug_sup") return false;
  }
  return true;
}

}  // namespace

DebugInfo::DebugInfo(std::string elf) : bytes_(std::move(elf)) {
  elf_version(EV_CURRENT);
  elf_ = elf_memory(bytes_.data(), bytes_.size());
  if (elf_ != nullptr && is_self_contained(elf_)) dwarf_ = dwarf_begin_elf(elf_, DWARF_C_READ, nullptr);
}

DebugInfo::~DebugInfo() {
  dwarf_end(dwarf_);
  elf_end(elf_);
}

std::vector<Frame> DebugInfo::frames_at(std::uint32_t pc) const {
  if (dwarf_ == nullptr) return {};
  Dwarf_Off next = 0;
  std::size_t header_bytes = 0;
  for (Dwarf_Off offset = 0; dwarf_nextcu(dwarf_, offset, &next, &header_bytes, nullptr, nullptr, nullptr) == 0;
       offset = next) {
    Dwarf_Die unit;
    if (dwarf_offdie(dwarf_, offset + header_bytes, &unit) == nullptr || dwarf_tag(&unit) != DW_TAG_compile_unit)
      continue;
    if (dwarf_haspc(&unit, pc) == 1) return frames_in_unit(unit, pc);
  }
  return {};
}

}  // namespace attnsim::tensix
