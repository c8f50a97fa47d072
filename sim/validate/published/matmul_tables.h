// Tenstorrent's measurements of matmuls over the grid.
#pragma once

#include "sim/validate/table_kind.h"

namespace attnsim {

std::vector<TableKind> matmul_tables();

}  // namespace attnsim
