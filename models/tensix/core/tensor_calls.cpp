#include "models/tensix/core/tensor_calls.h"

namespace attnsim::tensix {

void tell_page_bytes(Processor& processor) {
  Hart& hart = processor.hart();
  const MemoryId with_first_page = hart.argument(0) != 0 ? memory_of_bank(processor.world().spec, 0) : 0;
  const Region* buffer = processor.core().surroundings().memories[with_first_page]->region_at(hart.argument(1));
  hart.finish(1, buffer != nullptr && buffer->is_interleaved ? buffer->page_stride : 0);
}

}  // namespace attnsim::tensix
