// Which keys exist, and what those that belong to no kernel do.
#pragma once

#include "kernels/plan/kernel.h"
#include "sim/machine.h"

namespace attnsim {

std::vector<Key> general_keys();
/// Those of every kernel too.
std::vector<std::string> all_key_names();

/// Throws InputError, or NotModelled for a kernel that this release lacks.
const Kernel& kernel_named(const std::string& name);
const Kernel& kernel_of(const Scenario& scenario);

/// Throws an InputError, with a suggestion, for a key that does not exist. Warns of each that exists but that this
/// kernel does not use.
Settings checked_settings(const Scenario& scenario, std::string_view kernel, const std::vector<Key>& keys,
                          const RunRequest& request);

RunOptions run_options(const Settings& settings, const RunRequest& request);

}  // namespace attnsim
