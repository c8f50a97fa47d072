// Simulates points, each in a process of its own, so that a crash or a timeout spoils only that point's row.
#pragma once

#include "sim/jobs/workers.h"
#include "sim/sweep/table/row.h"

namespace attnsim {

struct PointRunner {
  const Sweep& sweep;
  bool timing_only = false;
  WorkerLimits limits;
  /// Takes lines for the user, such as each distinct warning of the points. May be null.
  std::function<void(const std::string&)> say;

  /// Runs the points that `next` names, and gives each row to `collect` as soon as it is finished.
  /// Throws InputError if a file that the fingerprint covers changes meanwhile.
  void run(const std::function<std::optional<std::size_t>()>& next,
           const std::function<void(const SweepRow&)>& collect) const;
};

}  // namespace attnsim
