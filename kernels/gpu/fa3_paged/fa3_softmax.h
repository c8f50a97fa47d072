// The online softmax of a consumer's rows, with the soft-cap, the mask and the sinks.
#pragma once

#include <cstdint>

#include "kernels/gpu/fa3_paged/fa3_work.h"

namespace attnsim::fa3 {

class Softmax {
 public:
  Softmax(gpu::WarpGroup& group, const Problem& problem);

  /// For `live_rows` rows of the tile, from its `first_row`.
  void begin(const WorkTile& tile, std::uint32_t first_row, std::uint32_t live_rows);
  /// Starts the load of the rows' sinks, if this tile adds them.
  gpu::Task load_sinks();
  /// Turns a block's products into weights. `factors` then brings the output so far to their scale.
  void step(gpu::Fragment& scores, std::uint32_t block);
  /// After the last block. `factors` then normalises the output.
  void finish();
  const gpu::Fragment& factors() const { return factors_; }
  /// The base 2 logarithm of each row's denominator. It ends the tile.
  const gpu::Fragment& take_log_sums();

 private:
  /// A sink counts once, so only the first split has it.
  bool adds_sinks() const { return attention_.has_sinks && tile_.split == 0; }
  void cap(gpu::Fragment& scores);
  void mask(gpu::Fragment& scores, std::uint32_t block);
  void add_sinks();

  gpu::WarpGroup& group_;
  const Problem& problem_;
  const gpu::Attention& attention_;
  float scale_;     ///< From a product, or its tanh, to an exponent of 2.
  float headroom_;  ///< The weights are 2 to this power too large, to use the range of e4m3.
  WorkTile tile_;
  std::uint32_t first_row_ = 0;
  gpu::Fragment maxima_, offsets_, factors_, sums_, sinks_;
};

}  // namespace attnsim::fa3
