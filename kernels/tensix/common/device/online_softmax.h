// Device code: the online softmax of flash attention, for one tile of query rows.
#pragma once

#include "attnsim/common/sections.h"
#include "attnsim/compute_extras.h"
#include "compute_kernel_api.h"
#include "compute_kernel_api/matmul.h"
#include "compute_kernel_api/reduce.h"
#include "compute_kernel_api/tile_move_copy.h"

namespace attention {

enum Spread : uint32_t { kWhole, kColumn, kRow, kScalar };

/// Rescaling happens again and again, so it must not drop low bits even in a LoFi kernel.
constexpr uint32_t multiply_flags(Spread spread) {
  return ATTNSIM_OP_MULTIPLY | ATTNSIM_OP_WHOLE_SRC_A | spread << ATTNSIM_OP_AXIS_SHIFT;
}

/// All bf16. `maximum`, `sum` and `partial` hold two generations: the new one is packed behind the old.
struct SoftmaxBuffers {
  uint32_t scaler;  ///< Its first tile is all ones.
  uint32_t scores;
  uint32_t weights;
  uint32_t maximum;
  uint32_t correction;
  uint32_t sum;
  uint32_t partial;  ///< The output before its division by the sum.
  uint32_t total;    ///< The maximum, sum and partial output of the runs that have ended, in two generations.
};

class OnlineSoftmax {
 public:
  OnlineSoftmax(const SoftmaxBuffers& buffers, uint32_t value_tiles, uint32_t exp_variant)
      : cb_(buffers), value_tiles_(value_tiles), exp_(attnsim::kExp | exp_variant) {}

  /// Turns the next `tiles` of scores into weights, and updates the running maximum and sum.
  void weigh(uint32_t tiles) {
    reconfig_data_format(cb_.scores, cb_.scaler);
    attnsim::vector_init(exp_);
    cb_wait_front(cb_.scores, tiles);
    raise_maximum(tiles);

    constexpr uint32_t kSubtract = ATTNSIM_OP_SUBTRACT | kColumn << ATTNSIM_OP_AXIS_SHIFT;
    attnsim::elementwise_init(kSubtract);
    cb_wait_front(cb_.maximum, 1);
    for (uint32_t tile = 0; tile < tiles; ++tile) {
      tile_regs_acquire();
      attnsim::elementwise(kSubtract, cb_.scores, cb_.maximum, tile, 0, 0);
      attnsim::vector_op(exp_, 0, 0, 0);
      pack_section(cb_.weights, 1);
    }
    cb_pop_front(cb_.scores, tiles);

    tile_regs_acquire();
    reduce_rows<PoolType::SUM>(cb_.weights, tiles);
    if (has_sums_) add_corrected(cb_.sum);
    pack_section(cb_.sum, 1);
  }

  /// Adds the weights times a block of values, `tiles` by `value_tiles`, to the partial output.
  void accumulate(uint32_t values, uint32_t tiles) {
    for (uint32_t column = 0; column < value_tiles_; ++column) {
      tile_regs_acquire();
      reconfig_data_format_srca(values);
      mm_init_short(cb_.weights, values);
      for (uint32_t tile = 0; tile < tiles; ++tile)
        matmul_tiles(cb_.weights, values, tile, tile * value_tiles_ + column, 0);
      reconfig_data_format_srca(cb_.partial);
      if (has_sums_) add_corrected(cb_.partial);
      pack_section(cb_.partial, 1);
    }
    cb_pop_front(cb_.weights, tiles);
    // The first block of a later run has had nothing to correct.
    if (has_maximum_ && !has_sums_) cb_wait_front(cb_.correction, 1);
    if (has_maximum_) cb_pop_front(cb_.correction, 1);
    has_maximum_ = has_sums_ = true;
  }

  /// Adds the sum and the partial output to the total, so that the next block starts them anew.
  void end_run() {
    reconfig_data_format(cb_.total, cb_.scaler);
    cb_wait_front(cb_.maximum, 1);
    tile_regs_acquire();
    copy_tile_to_dst_init_short(cb_.maximum);
    copy_tile(cb_.maximum, 0, 0);
    if (has_total_) {
      take(cb_.total, 1);
      pack_with_correction(cb_.total);
    } else {
      pack_section(cb_.total, 1);
    }
    for (uint32_t tile = 0; tile <= value_tiles_; ++tile) {
      tile_regs_acquire();
      take(tile == 0 ? cb_.sum : cb_.partial, 0);
      if (has_total_) add_corrected(cb_.total);
      pack_section(cb_.total, 1);
    }
    if (has_total_) cb_pop_front(cb_.correction, 1);
    has_sums_ = false;
    has_total_ = true;
  }

  /// Divides by the sum, into `value_tiles` pages of `out` that the caller has reserved.
  void finish_into_reserved(uint32_t out) {
    if (has_total_) {
      end_run();
      discard(cb_.total);
      cb_.sum = cb_.partial = cb_.total;
    }
    tile_regs_acquire();
    take(cb_.sum, 0);
    attnsim::vector_init(attnsim::kReciprocal);
    attnsim::vector_op(attnsim::kReciprocal | kFirstColumn, 0, 0, 0);
    pack_section(cb_.correction, 1);
    for (uint32_t column = 0; column < value_tiles_; ++column) {
      tile_regs_acquire();
      add_corrected(cb_.partial);
      pack_reserved(out, 1);
    }
    cb_pop_front(cb_.correction, 1);
    discard(cb_.maximum);
  }

 private:
  static constexpr uint32_t kFirstColumn = ATTNSIM_VECTOR_LEFT_FACES | ATTNSIM_VECTOR_FIRST_COLUMN;

  template <PoolType kPool>
  void reduce_rows(uint32_t cb, uint32_t tiles) const {
    cb_wait_front(cb, tiles);
    reduce_init<kPool, ReduceDim::REDUCE_ROW>(cb, cb_.scaler, cb_.sum);
    for (uint32_t tile = 0; tile < tiles; ++tile) reduce_tile<kPool, ReduceDim::REDUCE_ROW>(cb, cb_.scaler, tile, 0, 0);
    reduce_uninit();
  }

  static void discard(uint32_t cb) {
    cb_wait_front(cb, 1);
    cb_pop_front(cb, 1);
  }

  static void take(uint32_t cb, uint32_t slot) {
    cb_wait_front(cb, 1);
    copy_tile_to_dst_init_short(cb);
    copy_tile(cb, 0, slot);
    cb_pop_front(cb, 1);
  }

  /// Leaves the new maximum and, after the first block, the correction exp(old - new).
  void raise_maximum(uint32_t tiles) const {
    tile_regs_acquire();
    reduce_rows<PoolType::MAX>(cb_.scores, tiles);
    if (!has_maximum_) return pack_section(cb_.maximum, 1);
    take(cb_.maximum, 1);
    attnsim::vector_op(attnsim::kMax | kFirstColumn, 0, 1, 0);
    pack_with_correction(cb_.maximum);
  }

  /// From the new maximum in slot 0, which goes to `cb`, and the old one in slot 1.
  void pack_with_correction(uint32_t cb) const {
    attnsim::vector_op(attnsim::kSubtract | kFirstColumn, 1, 0, 1);
    attnsim::vector_op(exp_ | kFirstColumn, 1, 1, 1);
    cb_reserve_back(cb, 1);
    cb_reserve_back(cb_.correction, 1);
    tile_regs_commit();
    tile_regs_wait();
    pack_tile(0, cb);
    pack_tile(1, cb_.correction);
    tile_regs_release();
    cb_push_back(cb, 1);
    cb_push_back(cb_.correction, 1);
  }

  /// Adds the oldest tile of a running value, times the correction, to Dst. A multiplication accumulates.
  void add_corrected(uint32_t running) const {
    cb_wait_front(running, 1);
    cb_wait_front(cb_.correction, 1);
    attnsim::elementwise_init(multiply_flags(kColumn));
    attnsim::elementwise(multiply_flags(kColumn), running, cb_.correction, 0, 0, 0);
    cb_pop_front(running, 1);
  }

  SoftmaxBuffers cb_;
  uint32_t value_tiles_;
  uint32_t exp_;
  bool has_maximum_ = false;
  bool has_sums_ = false;
  bool has_total_ = false;
};

}  // namespace attention
