// Decode layers of tt-metal's model ports, on one Wormhole or Blackhole chip.
#pragma once

#include "sim/validate/table_kind.h"

namespace attnsim {

TableKind tensix_layer_table();

}  // namespace attnsim
