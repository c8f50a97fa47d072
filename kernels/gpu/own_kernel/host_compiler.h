// Compiles a user's GPU kernel for this machine, and loads it.
#pragma once

#include <string>

#include "kernels/gpu/api/host.h"

namespace attnsim {

using PlanFunction = void (*)(gpu::Host&);

/// From the cache or the compiler. The code stays loaded. Throws InputError, with the compiler's text.
PlanFunction load_own_kernel(const std::string& path);

}  // namespace attnsim
