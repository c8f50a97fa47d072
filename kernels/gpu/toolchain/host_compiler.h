// Compiles a user's GPU kernel for this machine, and loads it.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "kernels/gpu/sdk/host.h"

namespace attnsim {

struct LoadedKernel {
  void (*plan)(gpu::Host&) = nullptr;
  std::map<std::filesystem::path, std::string> sources;  ///< The file, and the user's headers that it includes.
};

/// From the cache or the compiler. The code stays loaded. Throws InputError, with the compiler's text.
LoadedKernel load_own_kernel(const std::string& path);

}  // namespace attnsim
