#pragma once

#include <cstddef>
#include <functional>

namespace attnsim {

/// Calls `work` once with each index below `count`, on all the host's cores. Rethrows the first exception.
void for_each_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace attnsim
