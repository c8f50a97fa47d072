// Source lines from a binary's DWARF.
#pragma once

#include <string>
#include <vector>

#include "models/tensix/riscv/image.h"

struct Elf;
struct Dwarf;

namespace attnsim::tensix {

class DebugInfo {
 public:
  /// Missing or damaged DWARF is no error: it only gives no frames.
  explicit DebugInfo(std::string elf);
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;
  ~DebugInfo();

  std::vector<Frame> frames_at(std::uint32_t pc) const;

 private:
  std::string bytes_;  ///< A copy, since libelf may write to what it is given.
  Elf* elf_ = nullptr;
  Dwarf* dwarf_ = nullptr;
};

}  // namespace attnsim::tensix
