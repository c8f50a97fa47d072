// tt-metal's object API: Noc, CircularBuffer and the rest. Compute kernels get only the circular buffers.
#pragma once

#ifdef COMPILE_FOR_TRISC
#include "attnsim/buffer_object.h"

namespace experimental {
class Noc;
}  // namespace experimental
#else
#include "attnsim/dataflow/objects.h"
#endif
