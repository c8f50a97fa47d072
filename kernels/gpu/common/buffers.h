// Fills global memory for a run, and reads its outputs back.
#pragma once

#include "kernels/gpu/plan.h"

namespace attnsim {

/// Gives a row's values from a column on.
using RowSource = std::function<void(std::uint64_t row, std::uint32_t first_column, std::span<float> values)>;

/// A dense matrix whose values are made each time that they are read.
gpu::Buffer matrix_buffer(std::string name, std::uint64_t rows, std::uint32_t columns, gpu::Element element,
                          RowSource source);
gpu::Buffer table_buffer(std::string name, const std::vector<std::int32_t>& entries, std::uint32_t columns);

/// With `report`, raises `unwritten_output` for bytes that nothing stored.
void read_back(gpu::World& world, gpu::Global from, gpu::Element element, std::span<float> values, bool report);

}  // namespace attnsim
