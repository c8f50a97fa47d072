#pragma once

#include <cstddef>
#include <functional>

namespace attnsim {

/// Calls `work` once with each index below `count`, on the host's cores. Rethrows the first exception.
/// No thread outlives the call, so the process may fork afterwards.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work, unsigned most_threads = ~0U);

}  // namespace attnsim
