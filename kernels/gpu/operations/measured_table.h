// Which of the tables of layers measured on an H100 is like a run.
#pragma once

#include <string>
#include <vector>

#include "kernels/workloads/layer/blocks.h"

namespace attnsim {

/// The table's name in accuracy.yaml. It is empty if the blocks have a feature that no table has.
std::string measured_table_of(const std::vector<Block>& blocks);

}  // namespace attnsim
