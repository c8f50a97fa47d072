#include "sim/result/accuracy.h"

#include <yaml-cpp/yaml.h>

#include "models/common/embedded.h"

namespace attnsim {

std::span<const EmbeddedFile> embedded_accuracy();

std::optional<Accuracy> accuracy_of(const std::string& table) {
  const YAML::Node tables = YAML::Load(std::string(embedded_accuracy().front().bytes));
  const YAML::Node entry = tables[table];
  if (!entry) return std::nullopt;
  return Accuracy{entry["mean_error_pct"].as<double>(), entry["rows"].as<std::string>()};
}

}  // namespace attnsim
