#include "kernels/tensix/gemm/tiled_matrix.h"

#include "kernels/tensix/common/contents.h"

namespace attnsim {

void read_tile(const Matrix& matrix, std::uint32_t row, std::uint32_t column, Tile& tile) {
  for (std::uint32_t line = 0; line < kTileSide; ++line)
    matrix.read(row * kTileSide + line, column * kTileSide, {&tile.at(line, 0), kTileSide});
}

tensix::Buffer tiled_buffer(std::string name, const Matrix& matrix, DataFormat format) {
  const std::uint32_t across = tiles_for(matrix.columns);
  const auto fill = [matrix, across](std::uint64_t index, Tile& tile) {
    read_tile(matrix, index / across, index % across, tile);
  };
  return {.name = std::move(name),
          .pages = std::uint64_t{tiles_for(matrix.rows)} * across,
          .page_bytes = TileFormat{format}.bytes(),
          .content = tile_content({format}, fill),
          .read_only = true};
}

}  // namespace attnsim
