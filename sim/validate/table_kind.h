// The kinds of measured table that `attnsim validate` knows, and how a row of each becomes a run.
#pragma once

#include <filesystem>
#include <map>

#include "sim/result/result.h"

namespace attnsim {

/// What a row says about its experiment. The outcome is not here, so it cannot reach a simulation.
/// The getters throw an InputError that names the column.
struct Row {
  std::map<std::string, std::string> cells;  ///< By lower-case column name.
  std::filesystem::path folder;              ///< The table's folder, from which paths in cells lead.

  bool has(const std::string& column) const { return cells.contains(column) && !cells.at(column).empty(); }
  const std::string& text(const std::string& column) const;
  std::uint32_t integer(const std::string& column) const;
  /// The cell, as it is spelled among `options`.
  std::string choice(const std::string& column, const std::vector<std::string>& options) const;
};

using Arguments = std::vector<std::string>;

/// What a table's column `group` means.
enum class Groups : std::uint8_t {
  kNone,
  kShapes,  ///< Rows that are held out together.
  kRanked,  ///< As kShapes, and the rows are alternatives of which a user would take the fastest.
};

struct TableKind {
  std::string_view name;
  std::vector<std::string> columns;  ///< A table with all of these, and with `measured`, is of this kind.
  std::string measured;
  /// The row as arguments of `attnsim run`. Throws InputError or NotModelled for a row that cannot run.
  Arguments (*arguments)(const Row& row);
  /// The model's figure for the row, in the unit of `measured`.
  double (*predicted)(const Row& row, const Result& result);
  Groups groups = Groups::kNone;
  /// Whether the row times another program for comparison, and so is not scored. May be null.
  bool (*is_baseline)(const Row& row) = nullptr;
  /// If given, the rows with this in the column `model` are held out, and not every third group.
  std::string_view held_out_model;
};

/// Throws NotModelled for a published table that has no model here, and InputError for columns that fit no kind.
const TableKind& kind_of_table(const std::vector<std::string>& columns);

/// Whether a column records what came of an experiment, and not what went into it.
bool is_outcome(std::string_view column);

/// `chip=...` for the column `chip` of a published Tensix table, in which "blackhole" is a p100.
std::string chip_argument(const Row& row);

/// The kernel on an H100, or on the row's `chip`, with each of `keys` from the column of its name.
Arguments gpu_arguments(const Row& row, const std::string& kernel, const std::vector<std::string>& keys);
double predicted_time_us(const Row& row, const Result& result);
double predicted_cycles(const Row& row, const Result& result);

}  // namespace attnsim
