// Pages and tiles
#pragma once

#include "attnsim/dataflow/requests.h"

namespace attnsim {

/// True of the generators whose pages fit a packet by contract.
template <typename Generator>
inline constexpr bool kHasSmallPages = false;

template <typename Generator, typename = void>
inline constexpr bool kHasLogPageSize = false;
template <typename Generator>
inline constexpr bool kHasLogPageSize<Generator, std::void_t<decltype(Generator::log_base_2_of_page_size)>> = true;

template <typename Generator>
ATTNSIM_INLINE uint32_t page_bytes_of(const Generator& pages) {
  if constexpr (kHasLogPageSize<Generator>) {
    return 1U << pages.log_base_2_of_page_size;
  } else {
    return pages.page_size;
  }
}

template <typename Generator>
ATTNSIM_INLINE uint32_t page_route(uint32_t noc, uint32_t bytes) {
  if (kHasSmallPages<Generator>) return route(noc) | ATTNSIM_NOC_ONE_PACKET;
  return route(noc) | (__builtin_constant_p(bytes) ? one_packet_if_fits(bytes) : 0);
}

}  // namespace attnsim

template <typename Generator, bool kTraced = true>
ATTNSIM_INLINE void noc_async_read_page(uint32_t page, const Generator& pages, uint32_t target, uint32_t offset = 0,
                                        uint8_t noc = noc_index) {
  const uint32_t bytes = attnsim::page_bytes_of(pages);
  attnsim::start_read(attnsim::page_route<Generator>(noc, bytes), pages.get_noc_addr(page, offset, noc), target, bytes);
}

/// A length of 0 means the whole page.
template <typename Generator, bool kTraced = true, bool kPosted = false>
ATTNSIM_INLINE void noc_async_write_page(uint32_t page, const Generator& pages, uint32_t source, uint32_t length = 0,
                                         uint32_t offset = 0, uint8_t noc = noc_index) {
  const uint32_t bytes = length != 0 ? length : attnsim::page_bytes_of(pages);
  const uint32_t flags = attnsim::page_route<Generator>(noc, bytes) | attnsim::posted_if(kPosted);
  attnsim::start_write(flags, source, pages.get_noc_addr(page, offset, noc), bytes);
}

template <typename Generator>
ATTNSIM_INLINE void noc_async_read_tile(uint32_t page, const Generator& pages, uint32_t target, uint32_t offset = 0,
                                        uint8_t noc = noc_index) {
  noc_async_read_page(page, pages, target, offset, noc);
}

template <typename Generator>
ATTNSIM_INLINE void noc_async_write_tile(uint32_t page, const Generator& pages, uint32_t source,
                                         uint8_t noc = noc_index) {
  noc_async_write_page(page, pages, source, 0, 0, noc);
}
