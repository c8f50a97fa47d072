// The API of the two data-movement processors.
#pragma once

#include "attnsim/arguments.h"
#include "attnsim/circular_buffers.h"
#include "attnsim/dataflow/addresses.h"
#include "attnsim/dataflow/barriers.h"
#include "attnsim/dataflow/generators.h"
#include "attnsim/dataflow/pages.h"
#include "attnsim/dataflow/semaphores.h"
#include "attnsim/dataflow/stateful.h"
#include "attnsim/dataflow/tensor_accessor.h"
#include "attnsim/dataflow/transfers.h"
#include "attnsim/debug.h"
