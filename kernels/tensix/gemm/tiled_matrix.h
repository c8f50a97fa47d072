// Matrices as Tensix memory holds them: tiles, row by row, padded with zeros.
#pragma once

#include "kernels/workloads/gemm/matrix.h"
#include "models/tensix/program/program.h"

namespace attnsim {

constexpr std::uint32_t tiles_for(std::uint32_t values) { return (values + kTileSide - 1) / kTileSide; }

void read_tile(const Matrix& matrix, std::uint32_t row, std::uint32_t column, Tile& tile);
/// Read-only, and interleaved over the DRAM banks.
tensix::Buffer tiled_buffer(std::string name, const Matrix& matrix, DataFormat format = DataFormat::kBf16);

}  // namespace attnsim
