// A Tensix chip with a program on it. SystemC runs it once, and it can then be looked into.
#pragma once

#include "models/tensix/memory/chip_memory.h"
#include "models/tensix/statistics.h"

namespace attnsim {
class DramPort;
class SchedulerModule;
}  // namespace attnsim

namespace attnsim::tensix {

class Core;
class Noc;

struct RunReport {
  Ending ending = Ending::kFinished;
  Cycle cycles = 0;
  trace::HangReport hang;
  Statistics statistics;
  std::vector<StageStatistics> stages;  ///< Of each stage that began, if the program has stages.
};

class Chip {
 public:
  /// Makes the chip's modules, as children of the module that is under construction. The three arguments must outlive
  /// the chip. The program's addresses must have been assigned.
  Chip(const ChipSpec& spec, const Program& program, const RunOptions& options);
  ~Chip();

  /// The module that runs the chip. Its run fails with NotModelled if a kernel does something that the model lacks.
  SchedulerModule& scheduler() const;
  std::vector<DramPort*> dram_ports() const;
  /// Valid once the scheduler has ended the run.
  const RunReport& report() const;

  World& world() const;
  /// The program; if that has stages, the stage that began last.
  const Program& program() const;
  ChipMemory& memory(MemoryId id) const;
  /// The cores, indexed as the grid; null where no kernel runs.
  const std::vector<Core*>& cores() const;
  const Noc& noc(std::uint32_t index) const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace attnsim::tensix
