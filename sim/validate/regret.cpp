#include "sim/validate/regret.h"

namespace attnsim {

std::vector<Regret> regrets_of(const TableKind& kind, const std::vector<Prediction>& predictions) {
  if (kind.groups != Groups::kRanked) return {};
  std::map<std::string, std::vector<const Prediction*>> groups;
  for (const Prediction& prediction : predictions) {
    const Measurement& measurement = *prediction.measurement;
    if (measurement.is_timed() && !measurement.group.empty()) groups[measurement.group].push_back(&prediction);
  }
  std::vector<Regret> regrets;
  for (const auto& [name, rows] : groups) {
    const Prediction* pick = std::ranges::min(rows, {}, [](const Prediction* row) {
      return row->predicted.value_or(std::numeric_limits<double>::infinity());
    });
    if (rows.size() < 2 || !pick->predicted) continue;
    const Prediction* best =
        std::ranges::min(rows, {}, [](const Prediction* row) { return row->measurement->measured; });
    regrets.push_back(
        {name, pick->measurement->held_out, 100 * (pick->measurement->measured / best->measurement->measured - 1)});
  }
  return regrets;
}

}  // namespace attnsim
