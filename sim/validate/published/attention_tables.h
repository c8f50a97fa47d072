// Published measurements of whole attention kernels: tt-metal's SDPA, and Foundry's resident decode.
#pragma once

#include "sim/validate/table_kind.h"

namespace attnsim {

std::vector<TableKind> attention_tables();

}  // namespace attnsim
