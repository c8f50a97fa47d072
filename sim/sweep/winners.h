// What a finished table says: for each workload shape, the best point, its ties, and the front of time against memory.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sim/sweep/runner.h"
#include "sim/sweep/table/table_file.h"

namespace attnsim {

struct ShapeWinners {
  SweepRow best;                  ///< The fastest, and of equals the one with the least memory.
  std::size_t tie_count = 0;      ///< The other points within the model's measured error of the best.
  std::vector<SweepRow> ties;     ///< The fastest few of those.
  std::vector<SweepRow> front;    ///< By rising memory: each is faster than any that needs no more.
  std::optional<SweepRow> rerun;  ///< The best point, run again with values.
};

struct StatusCount {
  std::size_t count = 0;
  SweepRow first;
};

/// The summary of a table. It takes the same memory however many rows there are.
struct Winners {
  std::vector<ShapeWinners> shapes;
  std::size_t left_out = 0;  ///< The `ok` points of shapes beyond those that are kept.
  std::map<std::string, StatusCount> statuses;

  static Winners of(const Sweep& sweep, const TableFile& table);
  /// Runs each best point again, with values. One that then fails gets that row in the table, and the next is tried.
  static Winners checked_with_values(PointRunner runner, TableFile& table);
};

/// Whether a key says what is computed, or on which chip. The others say how.
bool is_shape_key(std::string_view key);

std::string winners_text(const Sweep& sweep, const Winners& winners, const std::string& path);
nlohmann::ordered_json winners_json(const Sweep& sweep, const Winners& winners);
/// The varied keys and the results, by column, and `command`.
nlohmann::ordered_json row_json(const Sweep& sweep, const SweepRow& row);

}  // namespace attnsim
