// A consumer warp group: 64 rows of a tile, or for values wider than 256 a half of their columns.
// fa3_consumer.cpp has what happens around a tile, and fa3_loops.cpp the loops over its blocks.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/gpu/fa3_paged/fa3_forward.h"
#include "kernels/gpu/fa3_paged/fa3_softmax.h"

namespace attnsim::fa3 {

class Consumer {
 public:
  Consumer(gpu::WarpGroup& group, const Forward& kernel);

  gpu::Task run();

 private:
  // fa3_consumer.cpp
  gpu::Task next_tile(std::uint64_t& index);
  void begin_tile(const WorkTile& tile);
  gpu::Task attend();
  gpu::Task store_output();
  gpu::Task store_log_sums();
  void place_rows(std::uint32_t row_bytes, bool by_split);
  gpu::Task append();
  gpu::Task copy_rows(gpu::Global from, std::int64_t first_row, gpu::Global cache,
                      const std::vector<std::int64_t>& rows, std::uint32_t dim);

  // fa3_loops.cpp
  gpu::Task attend_overlapped();
  gpu::Task attend_in_order();
  gpu::Task follow();
  gpu::Task compute_scores();
  gpu::Task start_scores();
  gpu::Task start_output();
  gpu::Task keep_weights();
  gpu::Task wait_for(const Pipeline& pipeline, std::uint32_t use, gpu::Here here = gpu::Here());
  gpu::Task release(const Pipeline& pipeline, std::uint32_t use, gpu::Here here = gpu::Here());

  gpu::Fragment rows_of(std::uint32_t columns) { return group_.fragment(kRowsPerConsumer, columns, live_rows_); }
  gpu::Shared own_rows(gpu::Shared array) const { return array.row_range(first_row_, kRowsPerConsumer); }

  gpu::WarpGroup& group_;
  const Forward& kernel_;
  const gpu::Attention& attention_;
  const Config& config_;
  std::uint32_t index_;
  bool follows_;  ///< It has the second half of the columns, and gets its weights from the first consumer.
  std::uint32_t first_row_;
  std::uint32_t first_column_;
  bool takes_turns_;  ///< So that one's softmax overlaps another's products.
  Softmax softmax_;
  WorkTile tile_;
  std::uint32_t live_rows_ = 0;
  std::uint32_t tiles_done_ = 0;
  std::uint32_t key_uses_ = 0;
  std::uint32_t value_uses_ = 0;
  gpu::Fragment scores_, weights_, output_;
  std::vector<std::int64_t> row_offsets_;
};

}  // namespace attnsim::fa3
