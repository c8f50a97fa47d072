// The chip files that are built into the program.
#pragma once

#include "base/embedded.h"

namespace attnsim {

/// models/chips, as "blackhole.yaml" and so on.
std::span<const EmbeddedFile> embedded_chips();

}  // namespace attnsim
