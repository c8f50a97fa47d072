// Which keys exist, and what those that belong to no kernel do.
#pragma once

#include "models/common/schedule/run.h"
#include "sim/run/machine.h"
#include "sim/scenario/kernels.h"

namespace attnsim {

/// The keys that every run has, whatever its kernel.
const std::vector<Key>& general_keys();
/// The general keys and those of every kernel. A name comes once for each kernel that declares it.
const std::vector<Key>& all_keys();

/// Whether some kernel or chip may have this key.
bool is_key(std::string_view name);
/// Whether some kernel declares the key with that role.
bool has_role(std::string_view name, KeyRole role);
/// Whether the value of that key, which may lead into a program, is a path.
bool names_a_file(std::string_view key, const std::string& value);

/// Throws an InputError, with a suggestion, for a key that no kernel has. `kernel` is for the message.
void check_is_key(const std::string& name, std::string_view kernel = "KERNEL");
/// Checks that the scenario's keys exist, and warns of each that this kernel does not declare.
Settings checked_settings(const Scenario& scenario, const Kernel& kernel, const RunRequest& request);

/// Prints the plan's warnings, and one for each given key that it did not use. Call it once the kernel is planned.
void print_plan_warnings(const Settings& settings, const Kernel& kernel, const RunRequest& request);

/// Whether the run has code of the user's own: a kernel file, a program, or a key whose role is code.
bool has_own_code(const Settings& settings, const Kernel& kernel);

RunOptions run_options(Settings& settings, const RunRequest& request);

}  // namespace attnsim
