// Stands in for a compute kernel: it takes each tile as it comes.
#include "api/dataflow/dataflow_api.h"

void kernel_main() {
  while (true) {
    cb_wait_front(0, 1);
    cb_pop_front(0, 1);
  }
}
