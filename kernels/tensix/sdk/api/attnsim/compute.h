// The API of compute kernels. Reductions are apart, since they read macros that a kernel may define later.
#pragma once

#include "attnsim/arguments.h"
#include "attnsim/circular_buffers.h"
#include "attnsim/compute/copy.h"
#include "attnsim/compute/elementwise.h"
#include "attnsim/compute/formats.h"
#include "attnsim/compute/matmul.h"
#include "attnsim/compute/peek.h"
#include "attnsim/compute/registers.h"
#include "attnsim/compute/tilize.h"
#include "attnsim/compute/vector.h"
#include "attnsim/debug.h"

#ifndef ATTNSIM_EARLIER_TT_METAL
#include "attnsim/compute/renamed.h"
#endif
