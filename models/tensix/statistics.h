// Where a run's time and bytes went.
#pragma once

#include "models/tensix/compute/math_counters.h"
#include "models/tensix/core/wait.h"
#include "models/tensix/noc/network.h"

namespace attnsim::tensix {

struct ProcessorStatistics {
  Unit unit;
  TimeSplit cycles;
  Cycle input_wait = 0;  ///< Of the buffer wait, the part spent on pages that a data mover fills.
};

struct CoreStatistics {
  CoreCoord core;
  Cycle end = 0;
  std::vector<ProcessorStatistics> processors;
  std::array<Cycle, 3> engine_busy{};  ///< Unpack, math, pack.
  MathCounters math;
};

struct BankStatistics {
  Bytes read_bytes = 0;
  Bytes write_bytes = 0;
  Cycle busy = 0;
  std::vector<float> busy_by_window;  ///< See DramChannel.
};

struct Statistics {
  std::uint64_t transfers = 0;
  std::vector<CoreStatistics> cores;
  std::vector<BankStatistics> banks;
  std::array<std::vector<LinkLoad>, 2> links;

  /// Subtracts the statistics of an earlier moment of the same run.
  void subtract(const Statistics& earlier);
};

struct StageStatistics {
  std::string name;
  Cycle cycles = 0;  ///< From the end of the stage before, so the launch is included.
  Statistics statistics;
};

}  // namespace attnsim::tensix
