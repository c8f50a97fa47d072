// The object spelling. Compute kernels have its circular buffers alone.
#pragma once

#ifdef COMPILE_FOR_TRISC
#include "attnsim/buffer_object.h"

namespace experimental {
class Noc;
}  // namespace experimental
#else
#include "attnsim/dataflow/objects.h"
#endif
