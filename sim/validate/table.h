// A file of measurements.
#pragma once

#include "sim/validate/table_kind.h"

namespace attnsim {

struct Measurement {
  std::size_t line = 0;
  Row row;
  double measured = 0;
  bool held_out = false;  ///< Every third row: no constant is fitted to it.
};

struct Table {
  std::string path;
  const TableKind* kind = nullptr;
  std::vector<Measurement> measurements;
};

/// Throws InputError or NotModelled, with the path and the line.
Table load_table(const std::string& path);

}  // namespace attnsim
