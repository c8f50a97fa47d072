// Answers a kernel's questions about a tensor, in place of the compile-time words that tt-metal's host would pass.
#pragma once

#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

/// Serves ATTNSIM_PAGE_BYTES. An address with no buffer is no fault, since kernels build accessors for absent tensors.
void tell_page_bytes(Processor& processor);

/// The cure for a transfer of 0 bytes, which is what an accessor for an absent tensor makes.
std::string cure_for_no_length(const Processor& processor);

}  // namespace attnsim::tensix
