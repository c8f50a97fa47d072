// How a request reaches the device headers.
#pragma once

#include "kernels/tensix/toolchain/toolchain.h"

namespace attnsim {

/// As "NAME=value". Throws InputError for a name that cannot be one.
std::vector<std::string> macros_of(const BuildRequest& request);

}  // namespace attnsim
