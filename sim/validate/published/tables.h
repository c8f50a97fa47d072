// The kinds of published table.
#pragma once

#include <string>
#include <vector>

#include "sim/validate/table_kind.h"

namespace attnsim {

std::vector<TableKind> data_movement_tables();
std::vector<TableKind> attention_tables();
std::vector<TableKind> matmul_tables();
TableKind tensix_layer_table();
std::vector<TableKind> gpu_attention_tables();
std::vector<TableKind> gpu_layer_tables();

/// The serving table that has exactly these columns in this order, or null. A looser match would take in a user's own
/// table, whose columns are scenario keys too.
const TableKind* find_serving_table(const std::vector<std::string>& columns);

}  // namespace attnsim
