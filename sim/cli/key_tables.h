// The keys as the user reads about them, written from their declarations.
#pragma once

#include <string>
#include <vector>

#include "kernels/plan/kernel.h"

namespace attnsim {

/// The general keys and the kernel's own, with the kernel's name as the default of `kernel`.
std::vector<Key> keys_of_a_run(const Kernel& kernel);

/// The key's help, followed by its choices or its range.
std::string described(const Key& key);

/// The table of `attnsim list keys`.
std::string keys_table(const Kernel& kernel);

/// The manual's page docs/keys.md.
std::string keys_page();

}  // namespace attnsim
