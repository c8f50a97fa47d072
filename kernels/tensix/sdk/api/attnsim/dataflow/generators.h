// Interleaved address generators
#pragma once

#include "attnsim/dataflow/pages.h"
#include "attnsim/tiles.h"

// Kernels fill these with designated initialisers, which rules out a base class and fixes the order of the fields.

template <bool kDram>
struct InterleavedAddrGen {
  uint32_t bank_base_address;
  uint32_t page_size;
  uint32_t aligned_page_size = attnsim_page_stride(kDram, page_size);

  ATTNSIM_INLINE uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
    return attnsim_page_address(kDram, bank_base_address + offset, aligned_page_size, page, noc);
  }
  ATTNSIM_INLINE void noc_async_read_page(uint32_t page, uint32_t target, uint32_t offset = 0,
                                          uint8_t noc = noc_index) const {
    ::noc_async_read_page(page, *this, target, offset, noc);
  }
};

template <bool kDram, uint32_t kTileValues = tt::constants::TILE_HW>
struct InterleavedAddrGenFast {
  uint32_t bank_base_address;
  uint32_t page_size;
  DataFormat data_format;

  ATTNSIM_INLINE uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
    const uint32_t stride = attnsim::stored_bytes(data_format, kTileValues);
    return attnsim_page_address(kDram, bank_base_address + offset, stride, page, noc);
  }
  ATTNSIM_INLINE void noc_async_read_tile(uint32_t page, uint32_t target, uint32_t offset = 0,
                                          uint8_t noc = noc_index) const {
    ::noc_async_read_tile(page, *this, target, offset, noc);
  }
  ATTNSIM_INLINE void noc_async_write_tile(uint32_t page, uint32_t source, uint8_t noc = noc_index) const {
    ::noc_async_write_tile(page, *this, source, noc);
  }
};

template <bool kDram>
struct InterleavedPow2AddrGen {
  uint32_t bank_base_address;
  uint32_t log_base_2_of_page_size;

  ATTNSIM_INLINE uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
    const uint32_t stride = attnsim_page_stride(kDram, 1U << log_base_2_of_page_size);
    return attnsim_page_address(kDram, bank_base_address + offset, stride, page, noc);
  }
};

template <bool kDram>
struct InterleavedPow2AddrGenFast {
  uint32_t bank_base_address;
  uint32_t log_base_2_of_page_size;

  ATTNSIM_INLINE uint64_t get_noc_addr(uint32_t page, uint32_t offset = 0, uint8_t noc = noc_index) const {
    return InterleavedPow2AddrGen<kDram>{bank_base_address, log_base_2_of_page_size}.get_noc_addr(page, offset, noc);
  }
  ATTNSIM_INLINE void noc_async_read_page(uint32_t page, uint32_t target, uint32_t offset = 0,
                                          uint8_t noc = noc_index) const {
    ::noc_async_read_page(page, *this, target, offset, noc);
  }
  ATTNSIM_INLINE void noc_async_read_partial_page(uint32_t page, uint32_t target, uint32_t bytes, uint32_t offset,
                                                  uint8_t noc = noc_index) const {
    attnsim::start_read(attnsim::route(noc) | ATTNSIM_NOC_ONE_PACKET, get_noc_addr(page, offset, noc), target, bytes);
  }
  ATTNSIM_INLINE void noc_async_write_page(uint32_t page, uint32_t source, uint32_t bytes, uint32_t offset = 0,
                                           uint8_t noc = noc_index) const {
    ::noc_async_write_page(page, *this, source, bytes, offset, noc);
  }
};

namespace attnsim {

template <bool kDram, uint32_t kTileValues>
inline constexpr bool kHasSmallPages<InterleavedAddrGenFast<kDram, kTileValues>> = true;
template <bool kDram>
inline constexpr bool kHasSmallPages<InterleavedPow2AddrGenFast<kDram>> = true;

}  // namespace attnsim
