// A user's own measurements: columns of scenario keys, and time_us.
#pragma once

#include "sim/validate/table_kind.h"

namespace attnsim {

const TableKind& scenario_table();

/// Throws InputError for a column that is no key, outcome or remark.
void check_scenario_columns(const std::vector<std::string>& columns);

}  // namespace attnsim
