// A GPU with a program on it. It runs once, and can then be looked into.
#pragma once

#include "models/gpu/world.h"

namespace attnsim {
class DramPort;
class SchedulerModule;
}  // namespace attnsim

namespace attnsim::gpu {

class Cta;

struct RunReport {
  Ending ending = Ending::kFinished;
  bool completed = false;  ///< Every launch ran to its end, so the outputs can be judged.
  Cycle cycles = 0;
  trace::HangReport hang;
  Statistics statistics;
};

class Chip {
 public:
  /// The arguments must outlive the chip. Throws InputError if the program does not fit.
  Chip(const ChipSpec& spec, const Program& program, const RunOptions& options);
  ~Chip();

  SchedulerModule& scheduler() const;
  std::vector<DramPort*> dram_ports() const;
  /// Valid once the scheduler has ended the run.
  const RunReport& report() const;

  /// The report of a run that a crash of the kernel's code has cut off. `what` says what the kernel did.
  RunReport abandon(FindingKind kind, const std::string& what);

  World& world() const;
  std::vector<Cta*> residents() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace attnsim::gpu
