// The binaries of a user's Tensix kernels: compiled from disk, or taken from the trace that is being replayed.
#pragma once

#include <vector>

#include "kernels/plan/inputs.h"
#include "kernels/tensix/toolchain/toolchain.h"

namespace attnsim {

/// A binary for each request. `inputs` keeps them and their sources for the run's trace. Throws as `build_kernels`
/// does.
std::vector<Binary> own_binaries(Inputs& inputs, const std::vector<BuildRequest>& requests);

}  // namespace attnsim
