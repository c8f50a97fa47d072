// Device code: the passes of a flash kernel's arithmetic, each over one group of rows. They read pages that the caller
// has waited for, and pack into pages that it has reserved.
#pragma once

#include "attnsim/common/flash_jobs.h"
#include "attnsim/common/flash_masks.h"
#include "attnsim/common/online_softmax.h"

namespace flash {

/// A compute kernel that defines FLASH_EXTENDED before it includes this has Extras, and obeys their soft-cap and sinks.
#ifdef FLASH_EXTENDED
constexpr bool kExtended = true;
#else
constexpr bool kExtended = false;
#endif

/// The tiles of a circular buffer from `first` on.
struct Tiles {
  uint32_t cb;
  uint32_t first = 0;
};

class Passes {
 public:
  /// With `block_reduce` the row maximum is the library's routine for whole blocks. The element-wise passes hand over
  /// Dst after every `section_tiles`.
  Passes(const Shape& shape, bool block_reduce, uint32_t section_tiles)
      : shape_(shape),
        height_(shape.group_rows),
        section_tiles_(section_tiles),
        reduce_(attnsim::reduce_flags(PoolType::MAX, ReduceDim::REDUCE_ROW) | (block_reduce ? ATTNSIM_OP_BLOCK : 0)),
        faces_(get_tile_num_faces(kScores) == 2 ? ATTNSIM_VECTOR_TOP_FACES : 0) {}

  /// Columns that fit in Dst beside each other.
  uint32_t width() const { return shape_.dst_tiles / height_; }

  /// Scores the job's queries from `row` on against `columns` tiles of the block that starts at `block_start`.
  void score(const Job& job, uint32_t row, uint32_t block_start, uint32_t column, uint32_t columns) const {
    reconfig_data_format(kKeys, kQueries);
    mm_block_init_short(kQueries, kKeys, true);
    tile_regs_acquire();
    const uint32_t dims = shape_.dim_tiles;
    if (shape_.run_tiles == 0) {
      for (uint32_t dim = 0; dim < dims; ++dim) {
        matmul_block(kQueries, kKeys, row * dims + dim, dim * shape_.block_tiles + column, 0, true, columns, height_,
                     dims);
      }
    } else {
      for_each_slot(columns, [&](uint32_t slot, uint32_t down, uint32_t across) {
        for (uint32_t dim = 0; dim < dims; ++dim)
          matmul_tiles(kQueries, kKeys, (row + down) * dims + dim, (column + across) * dims + dim, slot);
      });
    }
    if constexpr (kExtended) cap_scores(height_ * columns);
    reconfig_data_format(kPartial, kPartial);
    add_masks(job, row, block_start + column, columns);
    hand_over();
    pack_scores({kScores, column}, columns);
    tile_regs_release();
  }

  /// The maximum of each row of scores, and of `previous` if that is not null.
  void row_maxima(uint32_t columns, const Tiles* previous, Tiles maxima) const {
    tile_regs_acquire();
    if (previous != nullptr) {
      copy_tile_to_dst_init_short(previous->cb);
      for (uint32_t row = 0; row < height_; ++row) copy_tile(previous->cb, previous->first + row, row);
    }
    reduce_init<PoolType::MAX, ReduceDim::REDUCE_ROW>(kScores, kOnes, maxima.cb);
    with_score_format<ATTNSIM_SRC_A>([&] {
      for_each_slot(columns, [&](uint32_t /*slot*/, uint32_t row, uint32_t column) {
        attnsim::reduce(reduce_, kScores, kOnes, row * shape_.block_tiles + column, 0, row);
      });
    });
    hand_over();
    pack_block(maxima, 1, 1);
    tile_regs_release();
    reduce_uninit();
  }

  void larger(Tiles a, Tiles b, Tiles maxima) const {
    copy_tile_to_dst_init_short(a.cb);
    for (uint32_t row = 0; row < height_; ++row) {
      tile_regs_acquire();
      copy_tile(a.cb, a.first + row, 0);
      copy_tile(b.cb, b.first + row, 1);
      attnsim::vector_op(attnsim::kMax | ATTNSIM_VECTOR_LEFT_FACES | faces_, 0, 1, 0);
      pack_section({maxima.cb, maxima.first + row}, 1);
    }
  }

  /// Turns scores into weights. The packer adds them up in `sums`, where each column keeps a sum of its own.
  void weigh(Tiles maxima, Tiles sums, uint32_t column, uint32_t columns) const {
    constexpr uint32_t kSubtract = attnsim::binary_flags(ELWSUB, COL);
    constexpr uint32_t kFastExp = attnsim::exp_variant(true, true);
    attnsim::elementwise_init(kSubtract);
    tile_regs_acquire();
    with_score_format<ATTNSIM_SRC_A>([&] {
      for_each_slot(columns, [&](uint32_t slot, uint32_t down, uint32_t across) {
        attnsim::elementwise(kSubtract, kScores, maxima.cb, down * shape_.block_tiles + column + across,
                             maxima.first + down, slot);
      });
    });
    apply_and_hand_over(kFastExp, height_ * columns, shape_.scale_bits, attnsim::kOneBits);
    pack_scores({kWeights, column}, columns);
    for (uint32_t across = 0; across < columns; ++across) {
      if (column + across == 1 || (across == 0 && column != 0)) pack_reconfig_l1_acc(1);
      for (uint32_t down = 0; down < height_; ++down)
        pack_tile<true>(down * columns + across, sums.cb, sums.first + down);
    }
    pack_reconfig_l1_acc(0);
    tile_regs_release();
  }

  /// The first `inner` columns of weights times the values.
  void apply_weights(uint32_t inner, uint32_t target) const {
    const uint32_t tiles = shape_.value_tiles;
    reconfig_data_format_srca(kValues);
    mm_block_init_short(kWeights, kValues);
    with_score_format<ATTNSIM_SRC_B>([&] {
      for (uint32_t column = 0; column < tiles; column += width()) {
        const uint32_t columns = std::min(width(), tiles - column);
        tile_regs_acquire();
        for (uint32_t step = 0; step < inner; ++step)
          matmul_block(kWeights, kValues, step, step * tiles + column, 0, false, columns, height_, shape_.block_tiles);
        hand_over();
        pack_block({target, column}, columns, tiles);
        tile_regs_release();
      }
    });
    reconfig_data_format_srca(kPartial);
  }

  /// Pushes exp(before - after) to kCorrection.
  void push_correction(Tiles before, Tiles after) const {
    sub_tiles_init(before.cb, after.cb);
    tile_regs_acquire();
    for (uint32_t row = 0; row < height_; ++row)
      sub_tiles(before.cb, after.cb, before.first + row, after.first + row, row);
    push_factors(attnsim::exp_variant(shape_.exp_approx != 0, false) | ATTNSIM_VECTOR_COLUMN_EXP, shape_.scale_bits);
  }

  /// Pushes 1 / the total of each row of `sums` to kCorrection.
  void push_reciprocals(Tiles sums) const {
    mm_init_short(sums.cb, kOnes);
    tile_regs_acquire();
    for (uint32_t row = 0; row < height_; ++row) matmul_tiles(sums.cb, kOnes, sums.first + row, 0, row);
    push_factors(attnsim::kReciprocal, attnsim::kOneBits);
  }

  /// The same, with the weight of the sinks at the front of kSinks in the totals. A sink far above the maximum
  /// overflows to infinity, which rightly leaves an output of zero.
  void push_reciprocals_with_sinks(Tiles maxima, Tiles sums) const {
    cb_wait_front(kSinks, height_);
    push_correction({kSinks}, maxima);
    cb_pop_front(kSinks, height_);
    cb_wait_front(kCorrection, height_);
    copy_tile_to_dst_init_short(kCorrection);
    tile_regs_acquire();
    for (uint32_t row = 0; row < height_; ++row) copy_tile(kCorrection, row, row);
    cb_pop_front(kCorrection, height_);
    mm_init_short(sums.cb, kOnes);
    for (uint32_t row = 0; row < height_; ++row) matmul_tiles(sums.cb, kOnes, sums.first + row, 0, row);
    push_factors(attnsim::kReciprocal, attnsim::kOneBits);
  }

  /// Multiplies rows of `columns` tiles by the front of kCorrection.
  void rescale(Tiles source, uint32_t columns, Tiles target) const {
    constexpr uint32_t kMultiply = attention::multiply_flags(attention::kColumn);
    cb_wait_front(kCorrection, height_);
    attnsim::elementwise_init(kMultiply);
    map(columns, target, [&](uint32_t tile, uint32_t row, uint32_t slot) {
      attnsim::elementwise(kMultiply, source.cb, kCorrection, source.first + tile, row, slot);
    });
  }

  void rescale_onto(Tiles source, uint32_t columns, Tiles target) const {
    pack_reconfig_l1_acc(1);
    rescale(source, columns, target);
    pack_reconfig_l1_acc(0);
  }

  void add(uint32_t a, uint32_t b, uint32_t columns, uint32_t target) const {
    add_tiles_init(a, b);
    map(columns, {target}, [&](uint32_t tile, uint32_t /*row*/, uint32_t slot) { add_tiles(a, b, tile, tile, slot); });
  }

  void copy(Tiles source, uint32_t columns, Tiles target) const {
    copy_tile_to_dst_init_short(source.cb);
    map(columns, target,
        [&](uint32_t tile, uint32_t /*row*/, uint32_t slot) { copy_tile(source.cb, source.first + tile, slot); });
  }

 private:
  template <typename Action>
  ATTNSIM_INLINE void for_each_slot(uint32_t columns, Action action) const {
    for (uint32_t down = 0, slot = 0; down < height_; ++down) {
      for (uint32_t across = 0; across < columns; ++across) action(slot++, down, across);
    }
  }

  /// `compute(tile, row, slot)` for each tile of the group, in sections.
  template <typename Compute>
  ATTNSIM_INLINE void map(uint32_t columns, Tiles target, Compute compute) const {
    for (uint32_t tile = 0, row = 0, row_end = columns; tile < height_ * columns;) {
      const uint32_t first = tile;
      tile_regs_acquire();
      for (const uint32_t end = std::min(tile + section_tiles_, height_ * columns); tile < end; ++tile) {
        if (tile == row_end) {
          ++row;
          row_end += columns;
        }
        compute(tile, row, tile - first);
      }
      pack_section({target.cb, target.first + first}, tile - first);
    }
  }

  static void hand_over() {
    tile_regs_commit();
    tile_regs_wait();
  }

  static void pack_section(Tiles target, uint32_t tiles) {
    hand_over();
    for (uint32_t slot = 0; slot < tiles; ++slot) pack_tile<true>(slot, target.cb, target.first + slot);
    tile_regs_release();
  }

  void pack_block(Tiles target, uint32_t columns, uint32_t stride) const {
    for_each_slot(columns, [&](uint32_t slot, uint32_t down, uint32_t across) {
      pack_tile<true>(slot, target.cb, target.first + down * stride + across);
    });
  }

  /// Between passes every port is set up for bf16.
  template <attnsim_format_port kPort, typename Action>
  ATTNSIM_INLINE void with_score_format(Action action) const {
    if (shape_.wide_scores != 0) attnsim::set_format<kPort>(kScores);
    action();
    if (shape_.wide_scores != 0) attnsim::set_format<kPort>(kPartial);
  }

  void pack_scores(Tiles target, uint32_t columns) const {
    with_score_format<ATTNSIM_PACKER>([&] { pack_block(target, columns, shape_.block_tiles); });
  }

  /// On the pack thread the vector unit works while the matrix unit fills the other half of Dst.
  void apply_and_hand_over(uint32_t function, uint32_t slots, uint32_t init_bits, uint32_t parameter_bits) const {
    if (shape_.exp_on_pack != 0) {
      attnsim::pack_thread_vector_init(function, init_bits);
      hand_over();
      for (uint32_t slot = 0; slot < slots; ++slot)
        attnsim::pack_thread_vector_op(function | faces_, slot, slot, slot, parameter_bits);
    } else {
      attnsim::vector_init(function, init_bits);
      for (uint32_t slot = 0; slot < slots; ++slot)
        attnsim::vector_op(function | faces_, slot, slot, slot, parameter_bits);
      hand_over();
    }
  }

  void push_factors(uint32_t function, uint32_t parameter_bits) const {
    cb_reserve_back(kCorrection, height_);
    apply_and_hand_over(function | ATTNSIM_VECTOR_LEFT_FACES | ATTNSIM_VECTOR_FIRST_COLUMN, height_, attnsim::kOneBits,
                        parameter_bits);
    pack_block({kCorrection}, 1, 1);
    tile_regs_release();
    cb_push_back(kCorrection, height_);
  }

  void cap_scores(uint32_t slots) const {
    const uint32_t factor_bits = load_extras().cap_factor_bits;
    if (factor_bits == 0) return;
    attnsim::vector_init(attnsim::kMultiplyScalar);
    for (uint32_t slot = 0; slot < slots; ++slot)
      attnsim::vector_op(attnsim::kMultiplyScalar | faces_, slot, slot, slot, factor_bits);
    attnsim::vector_init(attnsim::kTanh);
    for (uint32_t slot = 0; slot < slots; ++slot) attnsim::vector_op(attnsim::kTanh | faces_, slot, slot, slot);
  }

  void add_masks(const Job& job, uint32_t row, uint32_t key_tile, uint32_t columns) const {
    const Edge start = start_edge(shape_, job);
    const Edge end = end_edge(shape_, job);
    const auto start_mask = [&](uint32_t down, uint32_t across) {
      return shape_.windowed != 0 ? start.mask_for(row + down, key_tile + across) : uint32_t{kVisible};
    };
    if (start_mask(height_ - 1, 0) == kVisible && end.mask_for(row, key_tile + columns - 1) == kVisible) return;
    cb_wait_front(kMasks, kMaskTiles);
    add_tiles_init(kMasks, kMasks, true);
    for_each_slot(columns, [&](uint32_t slot, uint32_t down, uint32_t across) {
      const uint32_t first = start_mask(down, across);
      const uint32_t second = end.mask_for(row + down, key_tile + across);
      if (first != kVisible || second != kVisible) add_tiles(kMasks, kMasks, first, second, slot);
    });
  }

  const Shape& shape_;
  uint32_t height_;
  uint32_t section_tiles_;
  uint32_t reduce_;
  uint32_t faces_;
};

}  // namespace flash
