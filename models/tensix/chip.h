// A Tensix chip with a program on it. It runs once, and can then be looked into.
#pragma once

#include "models/tensix/memory/chip_memory.h"
#include "models/tensix/statistics.h"

namespace attnsim::tensix {

class Core;
class Noc;

struct RunReport {
  Ending ending = Ending::kFinished;
  Cycle cycles = 0;
  trace::HangReport hang;
  Statistics statistics;
  std::vector<StageStatistics> stages;  ///< Those that began, if the program has stages.
};

class Chip {
 public:
  /// The three must outlive the chip. The program's addresses must have been assigned.
  Chip(const ChipSpec& spec, const Program& program, const RunOptions& options);
  ~Chip();

  /// `sink` may be null. Throws NotModelled if a kernel does something that the model lacks.
  RunReport run(trace::EventSink* sink);

  World& world() const;
  /// Of a program with stages, the one that began last.
  const Program& program() const;
  ChipMemory& memory(MemoryId id) const;
  /// Indexed as the grid; null where no kernel runs.
  const std::vector<std::unique_ptr<Core>>& cores() const;
  const Noc& noc(std::uint32_t index) const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace attnsim::tensix
