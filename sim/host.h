// What the machine that runs attnsim can give it.
#pragma once

#include <cstdint>

namespace attnsim {

/// Those that this process may run on, which under a batch system are not all.
unsigned usable_cores();

/// What is free now, within any limit of the container.
std::uint64_t available_memory_bytes();

}  // namespace attnsim
