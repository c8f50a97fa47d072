// What the machine that runs attnsim can give it.
#pragma once

#include <cstdint>

namespace attnsim {

/// The cores that this process may run on. Under a batch system they are fewer than the machine has.
unsigned usable_cores();

/// The memory that is free now, within any limit of the container.
std::uint64_t available_memory_bytes();

}  // namespace attnsim
