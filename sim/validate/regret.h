// The time lost on silicon by taking the row of each group that the model predicts to be the fastest.
#pragma once

#include "sim/validate/prediction.h"

namespace attnsim {

struct Regret {
  std::string group;
  bool held_out = false;
  double percent = 0;
};

/// The regret of each group that has two timed rows or more; none if the table's groups are not rankings.
std::vector<Regret> regrets_of(const TableKind& kind, const std::vector<Prediction>& predictions);

}  // namespace attnsim
