// Finds a chip by name or path.
#pragma once

#include "kernels/plan/kernel.h"
#include "models/common/spec/chip_file.h"

namespace attnsim {

std::vector<std::string> builtin_chip_names();

ChipFamily family_of(const ChipFile& chip);

/// The built-in chip of that name, or the chip file at that path. Throws InputError.
ChipFile load_chip(const std::string& name, Inputs& inputs);

/// The chip of the key `chip`, with every `chip.FIELD` applied.
ChipFile chip_of(const std::map<std::string, std::string>& scenario_values, Inputs& inputs);

}  // namespace attnsim
