#include "models/tensix/core/checks/layout_check.h"

#include <fmt/core.h>

namespace attnsim::tensix {

void note_layout_oddities(const Processor& processor, std::uint64_t local_address, const Region& buffer,
                          std::uint64_t remote_address, std::uint64_t bytes) {
  World& world = processor.world();
  const std::uint64_t within = (remote_address - buffer.begin) % buffer.page_stride;
  if (buffer.is_interleaved && within != 0 && within + bytes > buffer.page_stride) {
    world.suspects.note(Oddity::kAcrossPages, processor.origin(), world.now(), [&] {
      return fmt::format(
          "moves {} bytes from byte {} of a page of {} on, though its pages are {} bytes apart in a bank", bytes,
          within, buffer.title(), buffer.page_stride);
    });
  }

  // Only the engines give a circular buffer's format a meaning.
  const Region* local = processor.core().l1().region_at(local_address);
  if (local == nullptr || local->kind != RegionKind::kCircularBuffer || processor.core().coprocessor() == nullptr)
    return;
  const DataFormat own = processor.core().buffer(local->index)->shape().data;
  const DataFormat other = buffer.format.value_or(own);
  if (own == other || is_integer_format(own) || is_integer_format(other)) return;
  world.suspects.note(Oddity::kOtherFormat, processor.origin(), world.now(), [&] {
    return fmt::format("moves bytes between {}, which holds {}, and {}, which holds {}", buffer.title(), name_of(other),
                       local->title(), name_of(own));
  });
}

}  // namespace attnsim::tensix
