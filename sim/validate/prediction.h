// Simulates the rows of a table.
#pragma once

#include "sim/jobs/workers.h"
#include "sim/validate/table.h"

namespace attnsim {

struct Prediction {
  const Measurement* measurement = nullptr;
  Arguments arguments;
  std::optional<double> predicted;
  std::string reason;  ///< Why there is none.
  ExitStatus status = kExitOk;

  /// Whether silicon ran the row and the model did not.
  bool failed() const { return !predicted && measurement->is_timed() && !measurement->is_baseline; }

  /// Signed; positive if the model is the slower.
  std::optional<double> error_pct() const {
    if (!predicted || !measurement->is_timed()) return std::nullopt;
    return 100 * (*predicted - measurement->measured) / measurement->measured;
  }
};

/// One for each measurement, in order. Equal rows share a simulation. `progress` gets the number done and to do.
std::vector<Prediction> predict(const Table& table, unsigned workers,
                                const std::function<void(std::size_t, std::size_t)>& progress);

}  // namespace attnsim
