// A user's own measurements: columns of scenario keys, and time_us.
#pragma once

#include <set>

#include "sim/validate/table.h"

namespace attnsim {

const TableKind& scenario_table();

/// Throws InputError for a column that is no key, outcome or remark.
void check_scenario_columns(const std::vector<std::string>& columns);

/// Warnings of the table's columns that name keys which its runs do not use.
std::set<std::string> warnings_about_keys(const Table& table);

/// Throws InputError, with its line, for a row that would run a GPU kernel file other than these.
void check_host_code_of_rows(const Table& table, const std::vector<std::string>& allowed_kernels);

}  // namespace attnsim
