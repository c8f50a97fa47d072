#include "kernels/tensix/common/output_audit.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "models/common/numbers/codec.h"

namespace attnsim {
namespace {

struct OddityWords {
  FindingKind kind;
  const char* remark;
  const char* cure;
};

OddityWords words_of(tensix::Oddity oddity) {
  constexpr const char* kBlank = ", which holds zeros: nothing has written it since tile_regs_acquire";
  switch (oddity) {
    case tensix::Oddity::kBlankPack:
      return {FindingKind::kComputeState, kBlank, "unless zeros are meant, pack the slot that the operation wrote"};
    case tensix::Oddity::kBlankOperand:
      return {FindingKind::kComputeState, kBlank, "unless zeros are meant, name the slot that holds the operand"};
    case tensix::Oddity::kMaskedPack:
      return {FindingKind::kComputeState,
              ", which is no reduction's result, while reduce_init still has the packer zero all but one row or column",
              "call reduce_uninit after the reduction"};
    case tensix::Oddity::kOtherFormat:
      return {FindingKind::kComputeState, "; a transfer converts nothing",
              "give both the same format; the unpacker and the packer convert"};
    case tensix::Oddity::kUnclaimedPages:
      return {FindingKind::kCbProtocol, ", which its consumer never waits for",
              "compare the loop counts of the two sides"};
    default:
      return {FindingKind::kBadTransfer, "; the next page is in another bank",
              "give the address generator the buffer's page size, and move a page at a time"};
  }
}

}  // namespace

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

void OutputAudit::report_undefined(Origin write, const std::string& place) const {
  tensix::World& world = chip_.world();
  const auto suspect = world.suspects.undefined_writes.find({write.actor, write.site});
  const bool is_known = suspect != world.suspects.undefined_writes.end();
  world.raise_at(is_known ? suspect->second.cycle : world.now(), FindingKind::kUninitialized, write, [&] {
    Diagnosis diagnosis = {.message = "writes a value that derives from memory that nothing wrote, to " + place,
                           .cure = "check the lengths of the reads that fill it, and which pages and tiles are used",
                           .consequence = true};
    if (is_known) {
      diagnosis.message += "; the first such byte that it sent was " + suspect->second.what;
      diagnosis.related = suspect->second.related;
    }
    relate_undefined_operands(group_of(write.actor), diagnosis);
    return diagnosis;
  });
}

/// Where undefined bytes entered the core's engines. Those that the engines had made themselves are left out.
void OutputAudit::relate_undefined_operands(tensix::MemoryId core, Diagnosis& diagnosis) const {
  constexpr std::size_t kMostRelated = 6;
  const tensix::World& world = chip_.world();
  for (const tensix::UndefinedOperand& operand : world.suspects.undefined_operands) {
    if (group_of(operand.origin.actor) != core || diagnosis.related.size() >= kMostRelated) continue;
    const tensix::ChipMemory& l1 = chip_.memory(core);
    const std::string place = l1.describe(operand.address);
    if (operand.accumulates) {
      diagnosis.related.push_back(world.related(operand.origin, "adds onto the undefined " + place));
      diagnosis.cure = "turn on the packer's accumulation only after the pages' first pack; or " + diagnosis.cure;
      continue;
    }
    const Access* write = l1.log.last_write(operand.address);
    if (write != nullptr && tensix::unit_of(write->stamp.agent) == tensix::Unit::kPack) continue;
    diagnosis.related.push_back(world.related(operand.origin, "unpacks the undefined " + place));
    if (const Access* near = write != nullptr ? write : l1.log.last_write(operand.address - 1)) {
      diagnosis.related.push_back(
          world.related({near->stamp.agent, near->site},
                        near == write ? "writes that byte" : "writes up to that byte and no further"));
    }
  }
}

void OutputAudit::report_gap(const tensix::Buffer& buffer, std::uint64_t page, std::uint32_t offset) const {
  tensix::World& world = chip_.world();
  const auto [memory, address] = locate_page(world.spec, buffer, page);
  const Access* write = chip_.memory(memory).log.last_write(address + offset);
  if (!report_ || !reported_.emplace(buffer.name, write != nullptr ? write->site : trace::SiteId{trace::kNone}).second)
    return;
  const std::string place = fmt::format("byte {} of page {} of the output '{}'", offset, page, buffer.name);
  if (write != nullptr) return report_undefined({write->stamp.agent, write->site}, place);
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
  constexpr std::size_t kMostMakers = 4;
  tensix::World& world = chip_.world();
  std::vector<tensix::Suspect> makers;
  for (const auto& entry : world.suspects.infinities) {
    if (const auto& maker = entry.second.get()) makers.push_back(*maker);
  }
  // The latest had finite operands, so the infinities before it were more likely harmless.
  std::ranges::stable_sort(makers, std::greater(), &tensix::Suspect::cycle);
  const std::optional<tensix::Suspect>& nan = world.suspects.nan.get();
  if (nan) makers.insert(makers.begin(), *nan);
  makers.resize(std::clamp<std::size_t>(makers.size(), 1, kMostMakers), {.cycle = world.now()});
  const tensix::Suspect& first = makers.front();
  world.raise_at(first.cycle, FindingKind::kNan, first.origin, [&] {
    Diagnosis diagnosis = {
        .message = where + " is NaN or infinite",
        .cure =
            "look for infinity minus infinity, zero times infinity, a reciprocal of zero, an exp of more than 88, or "
            "bytes read in another format than they were written in; mask with a large finite value",
        .consequence = true};
    if (first.what.empty()) return diagnosis;
    diagnosis.message =
        fmt::format("this {} makes {}, at cycle {}, and {}", first.what,
                    nan ? "the run's first NaN" : "an infinity out of finite values", first.cycle, diagnosis.message);
    for (const tensix::Suspect& other : std::span(makers).subspan(1))
      diagnosis.related.push_back(world.related(other.origin, "makes an infinity, perhaps in unused values,"));
    return diagnosis;
  });
}

void OutputAudit::note_oddities() const {
  tensix::World& world = chip_.world();
  // These two only say how the output is wrong.
  const auto says_why = [](const trace::Finding& finding) {
    return finding.severity == trace::Severity::kError && finding.kind != FindingKind::kNan &&
           finding.kind != FindingKind::kUninitialized;
  };
  if (std::ranges::any_of(world.findings.sorted(), says_why)) return;
  for (const auto& entry : world.suspects.oddities) {
    const tensix::Suspect& suspect = entry.second;
    const OddityWords words = words_of(entry.first.second);
    const auto describe = [&] { return Diagnosis{.message = suspect.what + words.remark, .cure = words.cure}; };
    world.raise_at(suspect.cycle, words.kind, suspect.origin, describe, Weight::kAdvice);
  }
}

}  // namespace attnsim
