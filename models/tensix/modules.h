// The chip as SystemC sees it: a module for each NoC, core and DRAM bank, joined by TLM-2.0 sockets.
// The modules are shells; the behaviour is in the plain classes that they wrap.
#pragma once

#include "models/tensix/memory/chip_memory.h"

namespace attnsim::tensix {

class Modules {
 public:
  Modules(World& world, const std::vector<std::unique_ptr<ChipMemory>>& memories);
  ~Modules();

  MemoryPort& port_of_noc(std::uint32_t index);
  /// Simulates until nothing is left to do by cycle `last`. SystemC allows this once in a process.
  void run(Cycle last);

 private:
  class Top;
  std::unique_ptr<Top> top_;
};

}  // namespace attnsim::tensix
