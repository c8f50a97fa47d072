// Device code: carries partial results up flash_decode's tree, and stores the root's output. Each round has a semaphore
// and a slot of the inbox. A core is in at most one tree, so neither is ever reused.
#pragma once

#include "attnsim/common/flash_jobs.h"
#include "dataflow_api.h"

namespace flash {

static inline uint32_t result_pages(const Shape& shape) { return shape.value_tiles + 2; }
static inline uint32_t result_bytes(const Shape& shape) { return result_pages(shape) * get_tile_size(kIncoming); }
static inline uint32_t inbox_slot(const Shape& shape, uint32_t round) {
  return shape.inbox_address + round * result_bytes(shape);
}

static inline void receive(const Shape& shape, uint32_t round) {
  noc_semaphore_wait(reinterpret_cast<volatile uint32_t*>(get_semaphore(round)), 1);
  cb_reserve_back(kIncoming, result_pages(shape));
  noc_async_read(get_noc_addr(inbox_slot(shape, round)), get_write_ptr(kIncoming), result_bytes(shape));
  noc_async_read_barrier();
  cb_push_back(kIncoming, result_pages(shape));
}

static inline void send(const Shape& shape, const Job& job) {
  cb_wait_front(kOutgoing, result_pages(shape));
  noc_async_write(get_read_ptr(kOutgoing), attnsim_noc_address(job.to, inbox_slot(shape, job.round)),
                  result_bytes(shape));
  noc_async_write_barrier();
  noc_semaphore_inc(attnsim_noc_address(job.to, get_semaphore(job.round)), 1);
  cb_pop_front(kOutgoing, result_pages(shape));
  noc_async_atomic_barrier();
}

/// The other rows of these tiles belong to other jobs.
template <typename Pages>
static void write_own_rows(const Shape& shape, const Job& job, const Pages& out) {
  constexpr uint32_t kLineBytes = 32;
  constexpr uint32_t kFaceBytes = 512;
  cb_wait_front(kOut, shape.value_tiles);
  for (uint32_t tile = 0; tile < shape.value_tiles; ++tile) {
    const uint32_t source = get_read_ptr(kOut) + tile * out.page_size;
    const uint64_t target = out.get_noc_addr(job.query_row * shape.value_tiles + tile);
    for (uint32_t row = job.first_head; row < job.first_head + job.heads; ++row) {
      const uint32_t left = row / 16 * 2 * kFaceBytes + row % 16 * kLineBytes;
      noc_async_write(source + left, target + left, kLineBytes);
      noc_async_write(source + left + kFaceBytes, target + left + kFaceBytes, kLineBytes);
    }
  }
  noc_async_write_barrier();
  cb_pop_front(kOut, shape.value_tiles);
}

}  // namespace flash
