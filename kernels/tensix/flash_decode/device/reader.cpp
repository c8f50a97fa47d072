// Reads each job's queries, and its share of a head's keys and values.
#include "attnsim/common/flash_reader.h"

void kernel_main() {
  flash::read_jobs(
      [](flash::Reader& reader, flash::Cb cb, const flash::Job& job, uint32_t block) { reader.fetch(cb, job, block); });
}
