// Predictions against measurements, for people and for scripts.
#pragma once

#include "sim/validate/prediction.h"

namespace attnsim {

struct Validation {
  const Table* table = nullptr;
  std::vector<Prediction> predictions;
};

std::string validation_text(const Validation& validation);
Json validation_json(const std::vector<Validation>& validations);

}  // namespace attnsim
