// Our H100 measurements of a layer's other kernels, and of ragged prefill.
#pragma once

#include "sim/validate/table_kind.h"

namespace attnsim {

std::vector<TableKind> gpu_layer_tables();

}  // namespace attnsim
