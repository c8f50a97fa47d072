// What every C++ kernel sees without including anything.
#pragma once

#include "attnsim/arguments.h"
#include "attnsim/circular_buffers.h"
#include "attnsim/core.h"
#include "attnsim/debug.h"

// Only data movers get their API here. Compute kernels must include theirs, since they define macros for it first and
// data movers use some of its names for other things.
#ifndef COMPILE_FOR_TRISC
#include "attnsim/dataflow.h"
#endif
