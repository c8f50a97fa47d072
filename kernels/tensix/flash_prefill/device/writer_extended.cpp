// As writer.cpp, and fetches the sinks.
#include "attnsim/common/flash_writer.h"

void kernel_main() {
  const flash::Extras extras = flash::load_extras();
  flash::write_jobs([&](const flash::Shape& shape, const flash::Job& job) {
    for (uint32_t row = 0; row < shape.rows; row += shape.group_rows) {
      flash::read_sinks(shape, extras, job.query_row + row);
      flash::write_tiles(shape, job.query_row + row);
    }
  });
}
