// What cmake/device.cmake builds into the program.
#pragma once

#include "models/common/spec/embedded.h"

namespace attnsim {

/// The device headers, by their paths in the repository.
std::span<const EmbeddedFile> embedded_device_api();
/// Flags, forwarding headers, the linker script and the runtime.
std::span<const EmbeddedFile> embedded_device_kit();
/// The sources of the built-in kernels' device code, by their paths in the repository.
std::span<const EmbeddedFile> embedded_builtin_sources();
/// The built-in kernels' binaries, with names such as "resident_decode/compute.2", where the number is the thread.
std::span<const EmbeddedFile> embedded_builtin_binaries();

}  // namespace attnsim
