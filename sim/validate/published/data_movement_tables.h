// Tenstorrent's published NoC and DRAM measurements.
#pragma once

#include "sim/validate/table_kind.h"

namespace attnsim {

std::vector<TableKind> data_movement_tables();

}  // namespace attnsim
