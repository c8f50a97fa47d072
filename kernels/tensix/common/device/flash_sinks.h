// Device code: fetches the sinks of a flash kernel's queries.
#pragma once

#include "attnsim/common/flash_extended.h"
#include "dataflow_api.h"

namespace flash {

/// For the next group of rows, from that row of the queries on.
inline void read_sinks(const Shape& shape, const Extras& extras, uint32_t first_row) {
  const InterleavedAddrGen<true> sinks = {extras.sink_address, get_tile_size(kSinks)};
  cb_reserve_back(kSinks, shape.group_rows);
  for (uint32_t row = 0; row < shape.group_rows; ++row)
    noc_async_read_page(first_row + row, sinks, get_write_ptr(kSinks) + row * sinks.page_size);
  noc_async_read_barrier();
  cb_push_back(kSinks, shape.group_rows);
}

}  // namespace flash
