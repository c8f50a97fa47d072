// Stores each chunk's output as its rows are finished.
#include "attnsim/common/flash_writer.h"

void kernel_main() {
  flash::write_jobs([](const flash::Shape& shape, const flash::Job& job) {
    for (uint32_t row = 0; row < shape.rows; row += shape.group_rows) flash::write_tiles(shape, job.query_row + row);
  });
}
