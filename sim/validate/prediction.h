// Simulates the rows of a table.
#pragma once

#include "sim/jobs/workers.h"
#include "sim/validate/table.h"

namespace attnsim {

struct Prediction {
  const Measurement* measurement = nullptr;
  Arguments arguments;
  std::optional<double> predicted;
  std::string reason;  ///< Why there is no prediction.
  ExitStatus status = kExitOk;

  /// Whether silicon ran the row and the model did not.
  bool failed() const { return !predicted && measurement->is_timed() && !measurement->is_baseline; }

  /// The signed error, positive if the model is slower than silicon.
  std::optional<double> error_pct() const {
    if (!predicted || !measurement->is_timed()) return std::nullopt;
    return 100 * (*predicted - measurement->measured) / measurement->measured;
  }
};

/// A prediction for each row, in order. Equal rows share a simulation. `progress` gets the number done, and the total.
std::vector<Prediction> predict(const Table& table, unsigned workers,
                                const std::function<void(std::size_t, std::size_t)>& progress);

}  // namespace attnsim
