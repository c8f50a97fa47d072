// Circular buffers as objects
#pragma once

#include "attnsim/circular_buffers.h"

#ifdef COMPILE_FOR_TRISC
#include "attnsim/compute/peek.h"
#else
#include "attnsim/dataflow/addresses.h"
#endif

namespace attnsim {

enum class BufferPointer : uint8_t { WRITE_PTR, READ_PTR };

/// A circular buffer as one end of a transfer.
template <BufferPointer kAsSource, BufferPointer kAsTarget>
class BufferEndpoint {
 public:
  struct Place {
    uint32_t offset_bytes = 0;
  };
  struct Rectangle {
    uint32_t noc_x_start = 0;
    uint32_t noc_y_start = 0;
    uint32_t noc_x_end = 0;
    uint32_t noc_y_end = 0;
    uint32_t offset_bytes = 0;
  };
  ATTNSIM_INLINE explicit BufferEndpoint(uint32_t index) : index_(index) {}

  ATTNSIM_INLINE uint32_t get_cb_id() const { return index_; }
  ATTNSIM_INLINE uint32_t get_read_ptr() const { return get_local_cb_interface(index_).fifo_rd_ptr; }
  ATTNSIM_INLINE uint32_t get_write_ptr() const { return get_local_cb_interface(index_).fifo_wr_ptr; }

#ifndef COMPILE_FOR_TRISC
  ATTNSIM_INLINE uint32_t local(const Place& at, bool is_source) const {
    const bool reads = (is_source ? kAsSource : kAsTarget) == BufferPointer::READ_PTR;
    return (reads ? get_read_ptr() : get_write_ptr()) + at.offset_bytes;
  }
  ATTNSIM_INLINE uint64_t remote(const Rectangle& at, uint8_t noc) const {
    const uint32_t address = local({at.offset_bytes}, false);
    return get_noc_multicast_addr(at.noc_x_start, at.noc_y_start, at.noc_x_end, at.noc_y_end, address, noc);
  }
#endif

 private:
  uint32_t index_;
};

}  // namespace attnsim

namespace experimental {

class CircularBuffer
    : public attnsim::BufferEndpoint<attnsim::BufferPointer::READ_PTR, attnsim::BufferPointer::WRITE_PTR> {
 public:
  using AddrSelector = attnsim::BufferPointer;
  ATTNSIM_INLINE explicit CircularBuffer(uint32_t index) : BufferEndpoint(index) {}

  ATTNSIM_INLINE uint32_t get_tile_size() const { return ::get_tile_size(get_cb_id()); }
  ATTNSIM_INLINE uint32_t get_tile_hw() const { return ::get_tile_hw(get_cb_id()); }
  ATTNSIM_INLINE DataFormat get_dataformat() const { return ::get_dataformat(get_cb_id()); }
  ATTNSIM_INLINE void reserve_back(uint32_t pages) const { cb_reserve_back(get_cb_id(), pages); }
  ATTNSIM_INLINE void push_back(uint32_t pages) const { cb_push_back(get_cb_id(), pages); }
  ATTNSIM_INLINE void wait_front(uint32_t pages) const { cb_wait_front(get_cb_id(), pages); }
  ATTNSIM_INLINE void pop_front(uint32_t pages) const { cb_pop_front(get_cb_id(), pages); }

#ifdef COMPILE_FOR_TRISC
  ATTNSIM_INLINE uint32_t get_tile_address(uint32_t tile) const { return ckernel::get_tile_address(get_cb_id(), tile); }
  ATTNSIM_INLINE uint32_t read_tile_value(uint32_t tile, uint32_t word) const {
    return ckernel::read_tile_value(get_cb_id(), tile, word);
  }
#else
  ATTNSIM_INLINE bool pages_reservable_at_back(uint32_t pages) const {
    return cb_pages_reservable_at_back(get_cb_id(), pages);
  }
  ATTNSIM_INLINE bool pages_available_at_front(uint32_t pages) const {
    return cb_pages_available_at_front(get_cb_id(), pages);
  }
#endif
};

/// Makes an endpoint that uses the chosen pointer of the buffer, both as a source and as a target.
template <CircularBuffer::AddrSelector kPointer>
ATTNSIM_INLINE attnsim::BufferEndpoint<kPointer, kPointer> use(const CircularBuffer& buffer) {
  return attnsim::BufferEndpoint<kPointer, kPointer>(buffer.get_cb_id());
}

}  // namespace experimental
