// A file of measurements.
#pragma once

#include "sim/validate/table_kind.h"

namespace attnsim {

struct Measurement {
  std::size_t line = 0;
  Row row;
  double measured = 0;  ///< 0 for a row whose `status` says that silicon could not run it.
  std::string group;
  bool held_out = false;     ///< Every third row, or every third group: no constant is fitted to it.
  bool is_baseline = false;  ///< It times another program, for comparison.

  bool is_timed() const { return measured > 0; }
};

struct Table {
  std::string path;
  const TableKind* kind = nullptr;
  std::vector<Measurement> measurements;
};

/// Throws InputError or NotModelled, with the path and the line.
Table load_table(const std::string& path);

}  // namespace attnsim
