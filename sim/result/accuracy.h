// How far the model is from silicon on each measured table, as recorded in sim/result/accuracy.yaml.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace attnsim {

class ChipFile;

struct MeasuredTable {
  std::string name;
  std::vector<std::string> chips;  ///< The built-in chips that stand for the cards.
  std::uint32_t rows = 0;
  bool all_fitted = false;  ///< No row was held out, so the error is no test of prediction.
  double mean_error_pct = 0;
};

/// What measurements say of a run's time.
struct Accuracy {
  std::optional<MeasuredTable> table;  ///< Set only if one measures such a run on this chip.
  std::string text;                    ///< The table's error, or why no table applies.

  /// `table_name` is the table of this kind of run, or empty if there is none.
  static Accuracy of(const std::string& table_name, const ChipFile& chip);
};

}  // namespace attnsim
