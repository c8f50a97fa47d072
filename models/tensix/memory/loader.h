#pragma once

#include "models/tensix/memory/chip_memory.h"

namespace attnsim::tensix {

/// Puts a program's regions and initial contents into the chip's memories, which it must outlive.
class Loader {
 public:
  /// Makes the memories, and fills DRAM for all the stages.
  Loader(World& world, const Program& program, std::vector<std::unique_ptr<ChipMemory>>& memories);

  /// Replaces the regions, and the contents of L1, with those of one launch.
  void load(const Program& launch);

 private:
  void fill(const Buffer& buffer);

  const ChipSpec& chip_;
  std::vector<std::unique_ptr<ChipMemory>>& memories_;
  std::vector<std::unique_ptr<Content>> contents_;
};

}  // namespace attnsim::tensix
