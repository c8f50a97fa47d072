// Writes each descriptor's output tiles, and completes a descriptor once every processor is done with it.
#include "attnsim/resident_decode/queue_loop.h"
#include "dataflow_api.h"

void kernel_main() {
  ftq_context context;
  const auto write_output = [&](const volatile uint32_t* parameters, const fta_shape& shape) {
    ftq_cb_wait_front_stoppable(&context, kAttnCbOut, shape.dim_tiles, kWaitStoppable);
    if (!context.aborting) {
      const uint32_t coord = parameters[kAttnOutCoord];
      const uint64_t target = get_noc_addr(fta_coord_x(coord), fta_coord_y(coord), parameters[kAttnOutBase]);
      noc_async_write(get_read_ptr(kAttnCbOut), target, shape.dim_tiles * get_tile_size(kAttnCbOut));
      noc_async_write_barrier();
    }
    cb_pop_front(kAttnCbOut, shape.dim_tiles);
  };
  // The host reuses a ring slot as soon as its descriptor is complete.
  const auto complete = [&] {
    if (ftq_wait_for_count(&context, kFieldTail, context.cursor) &&
        ftq_wait_for_count(&context, kFieldComputed, context.cursor)) {
      context.control[kFieldCompletedCount] = context.cursor;
    }
  };
  serve_queue(context, write_output, complete);
}
