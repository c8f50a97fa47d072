#include "kernels/plan/output_audit.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "models/common/numbers/codec.h"

namespace attnsim {

void OutputAudit::read_page(const tensix::Buffer& buffer, std::uint64_t page, std::span<std::uint8_t> bytes,
                            std::span<std::uint8_t> undefined) const {
  const auto [memory, address] = locate_page(chip_.world().spec, buffer, page);
  chip_.memory(memory).bytes.read(address, bytes.first(buffer.page_bytes), undefined.first(buffer.page_bytes));
}

Tile OutputAudit::read_tile(const tensix::Buffer& buffer, std::uint64_t page, TileFormat format) const {
  std::array<std::uint8_t, kMaxTileBytes> bytes{};
  std::array<std::uint8_t, kMaxTileBytes> undefined{};
  read_page(buffer, page, bytes, undefined);
  Tile tile;
  decode_tile(format, bytes.data(), tile);
  decode_undefined(format, undefined.data(), tile);
  return tile;
}

void OutputAudit::take_row(const tensix::Buffer& buffer, std::uint64_t page, const Tile& tile, std::uint32_t row,
                           std::span<float> values) const {
  std::copy_n(&tile.values[row * kTileSide], values.size(), values.begin());
  const auto column = static_cast<std::uint32_t>(std::countr_zero(tile.undefined[row]));
  if (column < values.size()) report_gap(buffer, page, std::min(stored_index(row, column) * 2, buffer.page_bytes - 1));
}

bool OutputAudit::was_written(const tensix::Buffer& buffer, std::uint64_t page, std::uint32_t offset) const {
  const auto [memory, address] = locate_page(chip_.world().spec, buffer, page);
  return chip_.memory(memory).log.last_write(address + offset) != nullptr;
}

void OutputAudit::report_gap(const tensix::Buffer& buffer, std::uint64_t page, std::uint32_t offset) const {
  tensix::World& world = chip_.world();
  const auto [memory, address] = locate_page(world.spec, buffer, page);
  const Access* write = chip_.memory(memory).log.last_write(address + offset);
  if (!report_ || !reported_.emplace(buffer.name, write != nullptr ? write->site : trace::kNone).second) return;
  const std::string place = fmt::format("byte {} of page {} of the output '{}'", offset, page, buffer.name);
  if (write != nullptr) {
    return world.raise(FindingKind::kUninitialized, {write->stamp.agent, write->site}, [&] {
      Diagnosis diagnosis = {.message = "writes a value that derives from memory that nothing wrote, to " + place,
                             .cure = "check the lengths of the reads that fill it, and which pages and tiles are used",
                             .consequence = true};
      if (const auto suspect = world.undefined_writes.find(write->site); suspect != world.undefined_writes.end()) {
        diagnosis.message += "; the first such byte that it sent was " + suspect->second.what;
        diagnosis.related = suspect->second.related;
      }
      return diagnosis;
    });
  }
  // Whoever wrote the rest of the buffer is the one who stopped short.
  const Access* neighbour = offset > 0 ? chip_.memory(memory).log.last_write(address + offset - 1) : nullptr;
  for (std::uint64_t other = 0; neighbour == nullptr && other < buffer.pages; ++other) {
    const auto location = locate_page(world.spec, buffer, (page + buffer.pages - 1 - other) % buffer.pages);
    neighbour = chip_.memory(location.first).log.last_write(location.second);
  }
  world.raise(FindingKind::kUnwrittenOutput,
              neighbour != nullptr ? Origin{neighbour->stamp.agent, neighbour->site} : Origin{}, [&] {
                return Diagnosis{
                    .message = fmt::format("nothing writes {}{}", place,
                                           neighbour != nullptr ? "; this line writes other parts of it" : ""),
                    .cure = "check the writer's page count, page numbers and lengths",
                    .consequence = true};
              });
}

void OutputAudit::report_non_finite(const std::string& where) const {
  tensix::World& world = chip_.world();
  const std::optional<tensix::Suspect>& first = world.first_nan;
  world.raise(FindingKind::kNan, first ? first->origin : Origin{}, [&] {
    const std::string effect = where + " is NaN or infinite";
    return Diagnosis{.message = first ? fmt::format("this {} makes the run's first NaN, at cycle {}, and {}",
                                                    first->what, first->cycle, effect)
                                      : effect,
                     .cure =
                         "look for infinity minus infinity, zero times infinity, a reciprocal of zero, or bytes read "
                         "in another format than they were written in; mask with a large finite value",
                     .consequence = true};
  });
}

void OutputAudit::note_blank_packs() const {
  tensix::World& world = chip_.world();
  if (world.findings.has_error()) return;
  for (const auto& entry : world.blank_packs) {
    const tensix::Suspect& pack = entry.second;
    // With no event, since a replay must give the events that any earlier release stored.
    world.findings.raise(FindingKind::kComputeState, pack.origin, pack.cycle, [&] {
      return Diagnosis{.message = fmt::format(
                           "packs {}, which holds zeros: nothing has written it since tile_regs_acquire", pack.what),
                       .cure = "unless zeros are meant, pack the slot that the operation wrote",
                       .advice = true};
    });
  }
}

}  // namespace attnsim
