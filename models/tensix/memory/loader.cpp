#include "models/tensix/memory/loader.h"

#include <fmt/core.h>

#include "models/tensix/program/abi.h"

namespace attnsim::tensix {
namespace {

/// The pages of a buffer that one bank holds, with the padding between them.
class ShareContent final : public Content {
 public:
  ShareContent(const Buffer& buffer, const Share& share, std::uint32_t stride)
      : buffer_(buffer), share_(share), stride_(stride) {}

  void generate(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    while (!bytes.empty()) {
      const std::uint64_t page = share_.first_page + offset / stride_ * share_.page_step;
      const std::uint64_t within = offset % stride_;
      const bool is_padding = within >= buffer_.page_bytes;
      const auto part =
          bytes.first(std::min<std::uint64_t>(bytes.size(), (is_padding ? stride_ : buffer_.page_bytes) - within));
      if (is_padding) {
        std::ranges::fill(part, 0);
      } else {
        buffer_.content->generate(page * buffer_.page_bytes + within, part);
      }
      offset += part.size();
      bytes = bytes.subspan(part.size());
    }
  }

 private:
  const Buffer& buffer_;
  Share share_;
  std::uint32_t stride_;
};

void load_l1(const ChipSpec& chip, const Program& program, ChipMemory& l1) {
  const CoreCoord core = chip.core_at(l1.id());
  l1.add(
      {ATTNSIM_ZEROS_BASE, ATTNSIM_ZEROS_BASE + ATTNSIM_ZEROS_BYTES, RegionKind::kZeros, "the zero region", 0, true});
  static const Zeros zeros;
  l1.bytes.refer(ATTNSIM_ZEROS_BASE, ATTNSIM_ZEROS_BYTES, &zeros, 0);
  for (const SemaphoreSpec& semaphore : program.semaphores) {
    if (std::ranges::count(semaphore.cores, core) == 0) continue;
    const std::uint32_t address = ATTNSIM_SEMAPHORE_BASE + semaphore.id * ATTNSIM_SEMAPHORE_STRIDE;
    l1.add({address, address + ATTNSIM_SEMAPHORE_STRIDE, RegionKind::kSemaphore,
            fmt::format("semaphore {}", semaphore.id), semaphore.id});
    l1.bytes.refer(address, ATTNSIM_SEMAPHORE_STRIDE, &zeros, 0);
    l1.bytes.store(address, 4, {semaphore.initial});
  }
  for (Region& region : l1_map(chip, program, core)) {
    if (region.kind == RegionKind::kCircularBuffer) l1.add(std::move(region));
  }
}

}  // namespace

Loader::Loader(const ChipSpec& chip, const Program& program, const std::vector<ChipMemory*>& memories)
    : chip_(chip), memories_(memories) {
  for (const Program& launch : program.launches()) {
    for (const Buffer& buffer : launch.buffers) {
      if (buffer.in_dram()) fill(buffer);
    }
  }
}

void Loader::load(const Program& launch) {
  for (ChipMemory* memory : memories_) {
    memory->vacate(kept_bytes_);
    if (memory->is_l1()) load_l1(chip_, launch, *memory);
  }
  kept_bytes_ = launch.l1_kept_bytes;
  for (const Buffer& buffer : launch.buffers) {
    for (const Share& share : shares_of(chip_, buffer)) {
      memories_.at(share.memory)
          ->add({buffer.address, buffer.address + share.pages * page_stride(chip_, buffer), RegionKind::kBuffer,
                 buffer.name, 0, buffer.read_only, share.page_step > 1, buffer.format, page_stride(chip_, buffer)});
    }
    if (!buffer.in_dram()) fill(buffer);
  }
}

void Loader::fill(const Buffer& buffer) {
  if (!buffer.content) return;
  const std::uint32_t stride = page_stride(chip_, buffer);
  for (const Share& share : shares_of(chip_, buffer)) {
    const Content* content = contents_.emplace_back(std::make_unique<ShareContent>(buffer, share, stride)).get();
    memories_.at(share.memory)->bytes.refer(buffer.address, share.pages * stride, content, 0);
  }
}

}  // namespace attnsim::tensix
