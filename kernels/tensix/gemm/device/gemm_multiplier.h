// Device code: multiplies block by block. The packer adds up the partial results in L1, and the last block starts from
// their sum. A block that fits in Dst stays there instead.
#pragma once

#include "attnsim/gemm/gemm_blocks.h"
#include "compute_kernel_api.h"
#include "compute_kernel_api/matmul.h"
#include "compute_kernel_api/tile_move_copy.h"

namespace gemm {

/// `Start::start` fills a Dst section, from that column of the block on, before the first product is added to it.
template <typename Start>
class Multiplier {
 public:
  explicit Multiplier(const Shape& shape) : shape_(shape), section_(shape.dst_rows * shape.dst_columns) {
    mm_block_init(kLeft, kRight, kOut);
  }

  void multiply() const { section_ == shape_.rows* shape_.columns ? multiply_in_dst() : multiply_through_l1(); }

 private:
  void multiply_in_dst() const {
    tile_regs_acquire();
    for (uint32_t inner = 0; inner < shape_.k; inner += shape_.depth) with_operands([&] { accumulate(inner, 0, 0); });
    pack_result();
  }

  void multiply_through_l1() const {
    const uint32_t last = (shape_.k - 1) / shape_.depth * shape_.depth;
    if (last != 0) gather_partials(last);
    with_operands([&] {
      for_each_section([&](uint32_t row, uint32_t column, uint32_t /*first_tile*/) {
        tile_regs_acquire();
        if (last != 0) reload();
        accumulate(last, row, column);
        pack_result();
      });
    });
  }

  void gather_partials(uint32_t end) const {
    cb_reserve_back(kPartial, shape_.rows * shape_.columns);
    pack_reconfig_data_format(kOut, kPartial);
    for (uint32_t inner = 0; inner < end; inner += shape_.depth) {
      if (inner == shape_.depth) pack_reconfig_l1_acc(1);
      with_operands([&] {
        for_each_section([&](uint32_t row, uint32_t column, uint32_t first_tile) {
          tile_regs_acquire();
          accumulate(inner, row, column);
          pack_section(kPartial, first_tile);
        });
      });
    }
    pack_reconfig_l1_acc(0);
    pack_reconfig_data_format(kPartial, kOut);
    cb_push_back(kPartial, shape_.rows * shape_.columns);
  }

  template <typename Action>
  ATTNSIM_INLINE void with_operands(Action action) const {
    cb_wait_front(kLeft, shape_.rows * shape_.depth);
    cb_wait_front(kRight, shape_.depth * shape_.columns);
    action();
    cb_pop_front(kLeft, shape_.rows * shape_.depth);
    cb_pop_front(kRight, shape_.depth * shape_.columns);
  }

  template <typename Action>
  ATTNSIM_INLINE void for_each_section(Action action) const {
    for (uint32_t row = 0, tile = 0; row < shape_.rows; row += shape_.dst_rows) {
      for (uint32_t column = 0; column < shape_.columns; column += shape_.dst_columns, tile += section_)
        action(row, column, tile);
    }
  }

  void accumulate(uint32_t inner, uint32_t row, uint32_t column) const {
    if (inner == 0) Start::start(shape_, column);
    const uint32_t steps = clipped(inner, shape_.depth, shape_.k);
    for (uint32_t step = 0; step < steps; ++step) {
      matmul_block(kLeft, kRight, row * shape_.depth + step, step * shape_.columns + column, 0, false,
                   shape_.dst_columns, shape_.dst_rows, shape_.depth);
    }
  }

  void reload() const {
    copy_tile_to_dst_init_short_with_dt(kRight, kPartial);
    cb_wait_front(kPartial, section_);
    copy_block_matmul_partials(kPartial, 0, 0, section_);
    cb_pop_front(kPartial, section_);
    mm_block_init_short_with_dt(kLeft, kRight, kPartial);
  }

  void pack_section(Cb cb, uint32_t first_tile) const {
    tile_regs_commit();
    tile_regs_wait();
    for (uint32_t slot = 0; slot < section_; ++slot) pack_tile<true>(slot, cb, first_tile + slot);
    tile_regs_release();
  }

  void pack_result() const {
    cb_reserve_back(kOut, section_);
    pack_section(kOut, 0);
    cb_push_back(kOut, section_);
  }

  const Shape& shape_;
  uint32_t section_;
};

}  // namespace gemm
