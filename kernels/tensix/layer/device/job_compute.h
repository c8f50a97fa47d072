// Device code: what the compute kernels of a layer's stages share.
#pragma once

#include "attnsim/compute.h"
#include "attnsim/layer/job_list.h"

namespace layer {

/// The pages at the front of the input buffers. Each stays until the reader has a new fetch for that buffer.
class Inputs {
 public:
  ~Inputs() { release(held_); }

  void await(const Job& job, uint32_t step = 0) {
    const uint32_t fetches = fetches_of(job, step);
    release(fetches & held_);
    for_each_input(fetches, [](uint32_t cb) { cb_wait_front(cb, stage().input_pages[cb]); });
    held_ |= fetches;
  }

 private:
  static void release(uint32_t inputs) {
    for_each_input(inputs, [](uint32_t cb) { cb_pop_front(cb, stage().input_pages[cb]); });
  }

  uint32_t held_ = 0;
};

/// Hands over the Dst section, and pushes its first `tiles` slots one by one.
inline void push_tiles(Cb cb, uint32_t tiles = 1) {
  tile_regs_commit();
  tile_regs_wait();
  for (uint32_t slot = 0; slot < tiles; ++slot) {
    cb_reserve_back(cb, 1);
    pack_tile(slot, cb);
    cb_push_back(cb, 1);
  }
  tile_regs_release();
}

}  // namespace layer
