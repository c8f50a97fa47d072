// NVIDIA's timings of serving engines' calls, with their columns renamed to scenario keys.
#pragma once

#include <string>
#include <vector>

#include "sim/validate/table_kind.h"

namespace attnsim {

/// Null unless these are just such a table's columns, in its order: a user's own table has scenario keys too.
const TableKind* find_serving_table(const std::vector<std::string>& columns);

}  // namespace attnsim
