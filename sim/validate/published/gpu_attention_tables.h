// Our timings of FlashAttention-3 and of ExecuTorch's Triton attention on an H100.
#pragma once

#include "sim/validate/table_kind.h"

namespace attnsim {

std::vector<TableKind> gpu_attention_tables();

}  // namespace attnsim
