// Finds the kernel that a scenario asks for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/plan/kernel.h"
#include "sim/scenario/scenario.h"

namespace attnsim {

/// "Tensix" or "GPU".
std::string_view name_of(ChipFamily family);

/// Whether this value of the key `kernel` is the user's source file, and not the name of a built-in kernel.
bool is_kernel_file(std::string_view value);

/// The built-in kernels' names, sorted, each once.
std::vector<std::string> all_kernel_names();

/// The kernel of that name in each family that has one. Throws InputError if none has.
std::vector<const Kernel*> kernels_named(const std::string& name);

/// The scenario's kernel for a chip of that family, or for the scenario's own chip. Throws InputError.
const Kernel& kernel_of(const Scenario& scenario, ChipFamily family);
const Kernel& kernel_of(const Scenario& scenario);

}  // namespace attnsim
