// A GPU kernel file runs as host code, with the user's rights. Only the command line or the scenario may name one;
// a table, which looks like mere data, may not.
#pragma once

#include <string>
#include <vector>

#include "sim/scenario/scenario.h"

namespace attnsim {

/// Throws InputError if the scenario that a table's row makes would run a kernel file that is not among `named_files`.
void check_host_code_is_named(const Scenario& from_table, const std::vector<std::string>& named_files);

}  // namespace attnsim
