// Which keys exist, and what those that belong to no kernel do.
#pragma once

#include "kernels/plan/kernel.h"
#include "models/tensix/world.h"
#include "sim/scenario.h"

namespace attnsim {

std::vector<Key> general_keys();

/// Throws InputError, or NotModelled for a kernel that this release lacks.
const Kernel& kernel_named(const std::string& name);
const Kernel& kernel_of(const Scenario& scenario);

/// Throws an InputError, with a suggestion, for a key that does not exist. Returns a warning for each that exists but
/// that this kernel does not use.
std::vector<std::string> check_keys(const Scenario& scenario, const Kernel& kernel);

tensix::RunOptions run_options(const Settings& settings, const Kernel& kernel, const tensix::Program& program);

}  // namespace attnsim
