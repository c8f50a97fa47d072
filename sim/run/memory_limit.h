// Inputs are made when they are read, so what a run writes decides how much of the host's memory it takes.
#pragma once

#include <cstdint>

namespace attnsim {

/// Throws InputError if a run with values, and its reference, would have to hold too many bytes of results.
void check_result_bytes(std::uint64_t bytes);

}  // namespace attnsim
