// An activation as Tensix memory holds it: bf16 tiles, row by row, in which every head starts a new tile.
#pragma once

#include <memory>
#include <vector>

#include "kernels/tensix/common/output_audit.h"
#include "kernels/tensix/gemm/tiled_matrix.h"
#include "kernels/workloads/layer/operations.h"

namespace attnsim {

/// Where the rows of an activation lie, if not in their own order.
struct RowOrder {
  std::vector<std::uint32_t> places;  ///< For each row.
  std::uint32_t rows = 0;             ///< With the gaps, which hold finite values.
};

struct TiledActivation {
  ops::Activation shape;
  std::shared_ptr<const RowOrder> order;  ///< Null if the rows are in their own order.
  tensix::Buffer buffer;                  ///< The results of one product share one, side by side.
  std::uint32_t across = 0;               ///< Of the buffer, in tiles.
  std::uint32_t first_column = 0;

  std::uint32_t head_tiles() const { return tiles_for(shape.width); }
  std::uint32_t tile_columns() const { return shape.heads * head_tiles(); }
  std::uint32_t tile_rows() const { return tiles_for(order ? order->rows : shape.rows); }
  std::uint32_t place_of(std::uint32_t row) const { return order ? order->places[row] : row; }
  /// The page of the buffer that holds a tile.
  std::uint32_t page(std::uint32_t tile_row, std::uint32_t column) const {
    return tile_row * across + first_column + column;
  }

  /// [rows, columns], in their own order and without padding.
  Array read(const OutputAudit& audit) const;
};

}  // namespace attnsim
