// How a request reaches the device headers.
#pragma once

#include "kernels/tensix/toolchain/toolchain.h"

namespace attnsim {

/// Among a request's defines, this gives the device API of tt-metal up to January 2026, without the later names.
inline constexpr const char* kEarlierTtMetal = "ATTNSIM_EARLIER_TT_METAL";

/// As "NAME=value". Throws InputError for a name that cannot be one.
std::vector<std::string> macros_of(const BuildRequest& request);

}  // namespace attnsim
