#include "models/tensix/core/calls/tensor_calls.h"

#include <fmt/core.h>

namespace attnsim::tensix {

void tell_page_bytes(Processor& processor) {
  Hart& hart = processor.hart();
  const MemoryId with_first_page = hart.argument(0) != 0 ? memory_of_bank(processor.world().spec, 0) : MemoryId{0};
  const Region* buffer = processor.core().surroundings().memories[with_first_page]->region_at(hart.argument(1));
  const bool is_found = buffer != nullptr && buffer->is_interleaved;
  if (!is_found) processor.world().suspects.accessors_of_nothing[processor.agent()] = processor.origin().site;
  hart.finish(1, is_found ? buffer->page_stride : 0);
}

[[gnu::cold]] std::string cure_for_no_length(const Processor& processor) {
  const World& world = processor.world();
  const auto accessor = world.suspects.accessors_of_nothing.find(processor.agent());
  if (accessor == world.suspects.accessors_of_nothing.end()) return "skip the call when there is nothing to move";
  return fmt::format(
      "check the address and the one $accessor word of the TensorAccessor at {}, which finds no interleaved buffer and "
      "so has no page size",
      world.names.site(accessor->second).source);
}

}  // namespace attnsim::tensix
