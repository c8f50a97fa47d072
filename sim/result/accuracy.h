// How far the model is from silicon on each measured table, as recorded in sim/accuracy.yaml.
#pragma once

#include <optional>
#include <string>

namespace attnsim {

struct Accuracy {
  double mean_error_pct;
  std::string rows;  ///< What was measured, and on which chip.
};

std::optional<Accuracy> accuracy_of(const std::string& table);

}  // namespace attnsim
