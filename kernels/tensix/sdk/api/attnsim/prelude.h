// What every C++ kernel sees without including anything.
#pragma once

#include "attnsim/arguments.h"
#include "attnsim/circular_buffers.h"
#include "attnsim/core.h"
#include "attnsim/debug.h"

// Compute kernels define macros before they include their API, and data movers reuse its names.
#ifndef COMPILE_FOR_TRISC
#include "attnsim/dataflow.h"
#endif
