// The macros that pass a build request's settings to the device headers.
#pragma once

#include "kernels/tensix/toolchain/toolchain.h"

namespace attnsim {

/// Among a request's defines, this gives the device API of tt-metal up to January 2026, without the later names.
inline constexpr const char* kEarlierTtMetal = "ATTNSIM_EARLIER_TT_METAL";

/// Returns each macro as "NAME=value". Throws InputError for a name that is no identifier.
std::vector<std::string> macros_of(const BuildRequest& request);

}  // namespace attnsim
