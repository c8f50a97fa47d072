#include "kernels/tensix/layer/tiled_activation.h"

#include <algorithm>

namespace attnsim {

Array TiledActivation::read(const OutputAudit& audit) const {
  std::vector<std::vector<std::uint32_t>> rows_in(tile_rows());
  for (std::uint32_t row = 0; row < shape.rows; ++row) rows_in[place_of(row) / kTileSide].push_back(row);
  Array values = zeros(shape.rows, shape.columns());
  for (std::uint32_t tile_row = 0; tile_row < tile_rows(); ++tile_row) {
    for (std::uint32_t column = 0; column < tile_columns(); ++column) {
      const Tile tile = audit.read_tile(buffer, page(tile_row, column));
      const std::uint32_t within = column % head_tiles() * kTileSide;
      const std::uint32_t first = column / head_tiles() * shape.width + within;
      for (const std::uint32_t row : rows_in[tile_row]) {
        audit.take_row(buffer, page(tile_row, column), tile, place_of(row) % kTileSide,
                       row_of(values, row).subspan(first, std::min(kTileSide, shape.width - within)));
      }
    }
  }
  return values;
}

}  // namespace attnsim
