// Device code: the addresses of an operand's pages, and the stores of a job.
#pragma once

#include "attnsim/layer/job_list.h"
#include "dataflow_api.h"

namespace layer {

ATTNSIM_INLINE uint64_t address_of(const Operand& of, uint32_t page, uint32_t offset = 0) {
  if (of.in_l1 != 0)
    return InterleavedAddrGen<false>{of.address, of.page_bytes, of.page_bytes}.get_noc_addr(page, offset);
  return InterleavedAddrGen<true>{of.address, of.page_bytes, of.page_bytes}.get_noc_addr(page, offset);
}

/// `source` holds bf16, unless the tile is stored whole.
inline void start_store(const Store& store, uint32_t source, uint32_t column) {
  constexpr uint32_t kLineBytes = 32;
  const Operand result = operand(store.operand);
  const uint64_t target = address_of(result, store.tile + column);
  if (store.lines == kLinesInTile) return noc_async_write_one_packet(source, target, result.page_bytes);
  for (uint32_t face = 0; face < 2 * kLinesInFace; face += kLinesInFace) {
    noc_async_write_one_packet(source + (store.source_line + face) * kLineBytes,
                               target + (store.target_line + face) * kLineBytes, store.lines * kLineBytes);
  }
}

/// Takes the job's block from kOut. The caller takes a write barrier before it returns.
inline void store_block(const Job& job) {
  const Store* stores = behind<Store>(job);
  for (uint32_t row = 0; row < job.rows; ++row) {
    for (uint32_t column = 0; column < job.columns; ++column) {
      cb_wait_front(kOut, 1);
      for (const Store* store = stores; store != stores + job.stores; ++store) {
        if (store->block_row == row) start_store(*store, get_read_ptr(kOut), column);
      }
      noc_async_writes_flushed();
      cb_pop_front(kOut, 1);
    }
  }
}

}  // namespace layer
