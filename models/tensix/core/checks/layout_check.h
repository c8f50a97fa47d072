// Notes transfers that disagree with how their buffers were declared. They explain a wrong output, and are no fault.
#pragma once

#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

/// Looks at `bytes` that the processor moves between an address in its own L1 and one in `buffer`.
void note_layout_oddities(const Processor& processor, std::uint64_t local_address, const Region& buffer,
                          std::uint64_t remote_address, std::uint64_t bytes);

}  // namespace attnsim::tensix
