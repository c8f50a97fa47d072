#include "models/tensix/memory/bounds_check.h"

#include <fmt/core.h>

namespace attnsim::tensix {
namespace {

/// An access this near behind a region is taken for an overrun of it.
constexpr std::uint64_t kNearBytes = 1U << 20;

/// Counts accesses outside every buffer, so that a loop that runs away through memory can be stopped. It would
/// otherwise take minutes to reach max_cycles.
void count_stray(World& world, Origin origin) {
  constexpr std::uint64_t kMostStrays = 1'000'000;
  if (!world.findings.has_error() || ++world.stray_accesses != kMostStrays) return;
  if (world.findings.silenced(FindingKind::kLivelock, world.names.site(origin.site).source)) return;
  world.raise(FindingKind::kLivelock, origin, [&] {
    return Diagnosis{.message = fmt::format("the run is stopped after {} accesses outside its buffers", kMostStrays),
                     .cure = "check the condition of the loop around this line",
                     .consequence = true};
  });
  world.queue.stop();
}

const Buffer* dram_buffer_at(const World& world, std::uint64_t address) {
  for (const Buffer& buffer : world.names.program().buffers) {
    if (buffer.in_dram() && address - buffer.address < std::min(buffer.pages * buffer.page_bytes, kNearBytes))
      return &buffer;
  }
  return nullptr;
}

/// Explains an access to a part of a core's address space that never holds buffers.
std::optional<Diagnosis> misplaced_in_l1(const World& world, const ChipMemory& l1, std::uint64_t address,
                                         const std::string& what, Origin origin) {
  if (is_among_semaphores(address) && l1.region_at(address) == nullptr) {
    return Diagnosis{.message = what + ", where no semaphore is declared",
                     .cure = "check the core's coordinates, or declare the semaphore for this core"};
  }
  if (address < ATTNSIM_ZEROS_BASE) {
    return Diagnosis{
        .message = what + ", where no buffer lies",
        .cure = fmt::format("check how the address is computed. get_write_ptr and get_read_ptr give 0 for a "
                            "circular buffer that is not declared for the core that calls them ({})",
                            world.names.actor(origin.actor).core)};
  }
  if (address < ATTNSIM_PRIVATE_BASE) return std::nullopt;
  return Diagnosis{
      .message = what + ", but that address is in the processor's own memory, which the NoC cannot reach",
      .cure = "transfer through L1, such as a circular buffer, and not a variable or constant of the kernel"};
}

Diagnosis overrun_of(const Region& region, const ChipMemory& memory, Range range, const std::string& what) {
  const std::uint64_t bytes = region.end - region.begin;
  return {.message = fmt::format("{}, ending {} bytes past the end of {} ({} bytes here); beyond it lies {}", what,
                                 range.end - region.end, region.title(), bytes, what_lies_at(memory, region.end)),
          .cure = region.kind == RegionKind::kArguments
                      ? fmt::format("the scenario passes {}; pass one for every index that the kernel reads", bytes / 4)
                      : "check the index and the length, or make the buffer larger",
          .subject = region.title()};
}

[[gnu::cold, gnu::noinline]] void report_stray(World& world, const ChipMemory& memory, Range range, bool writes,
                                               Origin origin) {
  const Region* below = memory.region_below(range.begin);
  const bool overruns = below != nullptr && range.begin < below->end + kNearBytes && range.begin < memory.size() &&
                        (below->kind >= RegionKind::kCircularBuffer || range.begin < below->end + 4096);
  const Buffer* in_dram = memory.is_l1() ? dram_buffer_at(world, range.begin) : nullptr;
  if (in_dram != nullptr && (!overruns || (range.begin == in_dram->address && range.begin > below->end))) {
    return world.raise(FindingKind::kOutOfBounds, origin,
                       [&] { return *dram_mix_up(world, range.begin, writes ? "writes L1 at" : "reads L1 at"); });
  }
  const bool is_cb = overruns && below->kind == RegionKind::kCircularBuffer;
  world.raise(is_cb ? FindingKind::kCbOverrun : FindingKind::kOutOfBounds, origin, [&] {
    const std::string what = fmt::format("{} {} bytes at {:#x} in {}", writes ? "writes" : "reads",
                                         range.end - range.begin, range.begin, memory.name());
    if (memory.is_l1()) {
      if (std::optional<Diagnosis> known = misplaced_in_l1(world, memory, range.begin, what, origin)) return *known;
    }
    const Region* above = memory.region_above(range.begin);
    if (!is_cb && above != nullptr && above->kind == RegionKind::kBuffer &&
        above->begin - range.begin < kNearBytes / 16 &&
        (below == nullptr || above->begin + below->end < 2 * range.begin)) {
      return Diagnosis{
          .message = fmt::format("{}, {} bytes before {}", what, above->begin - range.begin, above->title()),
          .cure = "check for an index or an offset below zero",
          .subject = above->title()};
    }
    if (overruns) return overrun_of(*below, memory, range, what);
    return Diagnosis{.message = what + (range.end > memory.size() ? ", past its end" : ", where no buffer lies"),
                     .cure = "check how the address is computed, and that its buffer is declared for this core"};
  });
}

}  // namespace

std::optional<Diagnosis> dram_mix_up(const World& world, std::uint64_t address, std::string_view does) {
  const Buffer* buffer = dram_buffer_at(world, address);
  if (buffer == nullptr) return std::nullopt;
  return Diagnosis{
      .message = fmt::format("{} {:#x}, where no buffer lies in L1; buffer '{}' starts at {:#x} in DRAM", does, address,
                             buffer->name, buffer->address),
      .cure = "use an address in L1, such as get_write_ptr gives; DRAM is reached only through a NoC address"};
}

std::string what_lies_at(const ChipMemory& memory, std::uint64_t address) {
  for (const Region& region : memory.regions()) {
    if (region.end > address) return fmt::format("{} at {:#x}", region.title(), region.begin);
  }
  return "only unused memory";
}

const Region* check_bounds(World& world, const ChipMemory& memory, Range range, bool writes, Origin origin) {
  const Region* region = memory.region_at(range.begin);
  if (region == nullptr || range.end > region->end) {
    report_stray(world, memory, range, writes, origin);
    count_stray(world, origin);
    return nullptr;
  }
  if (writes && region->read_only) {
    world.raise(FindingKind::kOutOfBounds, origin, [&] {
      return Diagnosis{.message = fmt::format("writes {} in {}, which is only to be read", memory.describe(range.begin),
                                              memory.name()),
                       .cure = "check how the address is computed"};
    });
  }
  return region;
}

}  // namespace attnsim::tensix
