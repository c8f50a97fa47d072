#pragma once

#include "models/tensix/memory/chip_memory.h"

namespace attnsim::tensix {

/// Puts a program's regions and initial contents into the chip's memories, which it must outlive.
class Loader {
 public:
  /// Fills DRAM for all the stages.
  Loader(const ChipSpec& chip, const Program& program, const std::vector<ChipMemory*>& memories);

  /// Replaces the regions, and the contents of L1, with those of one launch.
  void load(const Program& launch);

 private:
  void fill(const Buffer& buffer);

  const ChipSpec& chip_;
  const std::vector<ChipMemory*>& memories_;
  std::vector<std::unique_ptr<Content>> contents_;
  std::uint32_t kept_bytes_ = 0;  ///< The bytes at the top of each L1 that the last launch keeps.
};

}  // namespace attnsim::tensix
