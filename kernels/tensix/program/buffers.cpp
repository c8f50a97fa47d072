#include "kernels/tensix/program/buffers.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/text/text.h"
#include "kernels/tensix/common/contents.h"
#include "kernels/tensix/common/output_audit.h"
#include "models/common/numbers/codec.h"
#include "models/common/numbers/normal.h"
#include "models/common/numbers/random.h"

namespace attnsim::user_program {
namespace {

using tensix::Buffer;
using tensix::Placement;

constexpr std::uint32_t kMaxPageBytes = 1U << 26;

bool is_npy(const std::string& text) { return has_extension(text, ".npy"); }

/// Values and bytes of the smallest piece that the format encodes on its own.
std::pair<std::uint32_t, std::uint32_t> unit_of(TileFormat format) {
  return is_block_format(format.data) ? std::pair(format.values(), format.bytes())
                                      : std::pair(1U, stored_bytes(format.data, 1));
}

std::size_t values_in(TileFormat format, std::uint64_t bytes) {
  return bytes / unit_of(format).second * unit_of(format).first;
}

void encode(TileFormat format, std::span<const float> values, std::uint8_t* bytes) {
  const std::size_t step = is_block_format(format.data) ? format.values() : values.size();
  for (std::size_t i = 0; i < values.size(); i += step) {
    encode_values(format.data, Rounding::kHost, values.subspan(i, step), bytes + i / step * format.bytes());
  }
}

/// Where the element at `index` of a C-order array lies in the buffer. Matrices of whole tiles are tiled.
std::size_t stored_position(const std::vector<std::size_t>& shape, TileFormat format, bool row_major,
                            std::size_t index) {
  const bool tiled =
      !row_major && shape.size() >= 2 && shape.back() % kTileSide == 0 && shape[shape.size() - 2] % format.rows == 0;
  if (!tiled) return index;
  const std::size_t row = index / shape.back();
  const std::size_t column = index % shape.back();
  const std::size_t tile = row / format.rows * (shape.back() / kTileSide) + column / kTileSide;
  return tile * format.values() + stored_index(row % format.rows, column % kTileSide);
}

/// Either sign may stand for the same bits.
void check_integers(const NpyView& array, const std::string& path, DataFormat format) {
  const double span = std::ldexp(1, 8 * static_cast<int>(stored_bytes(format, 1)));
  for (std::size_t i = 0; i < array.size(); ++i) {
    const double value = array[i];
    if (value != std::trunc(value) || value < -span / 2 || value >= span)
      throw InputError(fmt::format("{}: element {} is {}, which {} cannot hold", path, i, value, name_of(format)));
  }
}

std::shared_ptr<const Content> random_content(TileFormat format, std::uint32_t page_bytes, std::uint64_t stream) {
  return paged_content(page_bytes, [=](std::uint64_t page, std::uint8_t* bytes) {
    if (is_integer_format(format.data)) {
      for (std::uint32_t i = 0; i < page_bytes; ++i) bytes[i] = mix(mix(stream) + page * page_bytes + i);
      return;
    }
    std::vector<float> values(values_in(format, page_bytes));
    fill_normal(stream, page * values.size(), values);
    encode(format, values, bytes);
  });
}

Buffer placed(const Entry& entry, const std::string& name, const tensix::ChipSpec& chip, TileFormat format) {
  Buffer buffer = {
      .name = name,
      .pages = entry.integer("pages", 1, UINT32_MAX),
      .page_bytes = entry.has("page_bytes") ? entry.integer("page_bytes", 1, kMaxPageBytes) : format.bytes(),
      .format = format.data};
  if (buffer.page_bytes % unit_of(format).second != 0) {
    entry.fail("page_bytes",
               fmt::format("must be a multiple of {} for {}", unit_of(format).second, name_of(format.data)));
  }
  const bool in_dram = !entry.has("memory") || entry.choice("memory", {"dram", "l1"}) == "dram";
  for (const char* field : in_dram ? std::vector{"cores", "address"} : std::vector{"bank"}) {
    if (entry.has(field)) entry.fail(field, fmt::format("does not apply to a buffer in {}", in_dram ? "DRAM" : "L1"));
  }
  if (entry.has("bank")) {
    buffer.placement = Placement::kDramBank;
    buffer.bank = entry.integer("bank", 0, chip.dram.banks - 1);
  } else if (!in_dram) {
    buffer.placement = entry.has("cores") ? Placement::kL1 : Placement::kL1Interleaved;
    if (entry.has("cores")) buffer.cores = entry.cores("cores", chip);
    buffer.fixed_address = entry.has("address");
    if (buffer.fixed_address) buffer.address = entry.integer("address", 0, chip.l1_bytes);
  }
  return buffer;
}

}  // namespace

Buffers::Buffers(const Entry& root, const TensixPlanContext& context, tensix::Program& program) : program_(program) {
  std::vector<Entry> entries;
  for (const auto& member : root.members("buffers")) {
    const Entry& entry =
        entries.emplace_back(member.second, root.path_of("buffers." + member.first),
                             std::vector<std::string>{"memory", "bank", "cores", "address", "pages", "page_bytes",
                                                      "format", "tile", "layout", "init", "expect", "tolerance"});
    const std::size_t index = details_.size();
    const TileFormat format = entry.tile_format();
    details_.push_back({format, entry.has("layout") && entry.choice("layout", {"tiled", "row_major"}) == "row_major"});
    Buffer& buffer = program.buffers.emplace_back(placed(entry, member.first, context.chip, format));
    if (!entry.has("init")) continue;
    if (is_npy(entry.text("init"))) {
      buffer.content = from_npy(entry.text("init"), index, context);
    } else if (entry.choice("init", {"random", "zeros", "a .npy file"}) == "zeros") {
      buffer.content = std::make_shared<Zeros>();
    } else {
      buffer.content = random_content(format, buffer.page_bytes, mix(context.settings.wide_integer("seed")) + index);
    }
  }
  for (std::size_t index = 0; index < entries.size(); ++index) read_expectation(entries[index], index, context);
}

std::shared_ptr<const Content> Buffers::from_npy(const std::string& path, std::size_t index,
                                                 const TensixPlanContext& context) {
  const Buffer& buffer = program_.buffers[index];
  Details& details = details_[index];
  const NpyView array(context.inputs.file(path), path);
  const std::uint64_t size = buffer.pages * buffer.page_bytes;
  if (array.size() != values_in(details.format, size)) {
    throw InputError(fmt::format("{} has {} values, shape {}, but buffer '{}' holds {}", path, array.size(),
                                 shape_text(array.shape()), buffer.name, values_in(details.format, size)));
  }
  details.shape = array.shape();
  const auto position = [&](std::size_t i) {
    return stored_position(details.shape, details.format, details.row_major, i);
  };
  std::vector<std::uint8_t> bytes(size);
  if (is_integer_format(details.format.data)) {
    // Floats would round addresses and other large integers.
    const std::uint32_t width = unit_of(details.format).second;
    check_integers(array, path, details.format.data);
    for (std::size_t i = 0; i < array.size(); ++i) {
      const auto value = static_cast<std::int64_t>(array[i]);
      std::memcpy(&bytes[position(i) * width], &value, width);
    }
  } else {
    std::vector<float> values(array.size());
    for (std::size_t i = 0; i < array.size(); ++i) values[position(i)] = static_cast<float>(array[i]);
    encode(details.format, values, bytes.data());
  }
  return byte_content(std::move(bytes));
}

void Buffers::read_expectation(const Entry& entry, std::size_t index, const TensixPlanContext& context) {
  if (!entry.has("expect")) return entry.warn_if_given({"tolerance"}, "without an expect", context.settings);
  Details& details = details_[index];
  if (entry.has("tolerance")) {
    details.tolerance = parse_number(entry.text("tolerance"));
    if (details.tolerance.value_or(-1) < 0) entry.fail("tolerance", "must be a relative error, such as 0.02");
  }
  const std::string name = entry.text("expect");
  if (is_npy(name)) {
    details.expected = from_npy(name, index, context);
    return;
  }
  const auto other = std::ranges::find(program_.buffers, name, &Buffer::name);
  if (other == program_.buffers.end() || !other->content)
    entry.fail("expect", "must be a .npy file, or a buffer that has an init");
  const std::size_t other_index = other - program_.buffers.begin();
  const Buffer& own = program_.buffers[index];
  if (values_in(details_[other_index].format, other->pages * other->page_bytes) !=
      values_in(details.format, own.pages * own.page_bytes)) {
    entry.fail("expect", fmt::format("names '{}', which holds a different number of values", name));
  }
  details.expected = other->content;
  details.expected_buffer = other_index;
}

std::vector<float> Buffers::decoded(std::size_t index, std::span<const std::uint8_t> page) const {
  const TileFormat format = details_[index].format;
  std::vector<float> values(values_in(format, page.size()));
  const std::size_t step = is_block_format(format.data) ? format.values() : values.size();
  for (std::size_t i = 0; i < values.size(); i += step) {
    decode_values(format.data, &page[i / step * format.bytes()], std::span(values).subspan(i, step));
  }
  return values;
}

/// Moving bytes must be exact. Arithmetic gets the tolerance of the format.
double Buffers::default_tolerance(DataFormat format) const {
  const bool computes =
      std::ranges::count(program_.kernels, tensix::Unit::kTrisc0, &tensix::KernelSpec::first_unit) != 0;
  if (!computes || is_integer_format(format)) return 0;
  if (format == DataFormat::kBfp4) return 0.3;
  return format == DataFormat::kBfp8 ? 0.03 : 0.02;
}

Check Buffers::check_one(tensix::Chip& chip, std::size_t index) const {
  const Details& details = details_[index];
  const std::size_t source = details.expected_buffer.value_or(index);
  const auto [unit_values, unit_bytes] = unit_of(details_[source].format);
  const OutputAudit audit(chip, true);
  ErrorTally tally(details.tolerance.value_or(default_tolerance(details.format.data)));
  Buffer buffer = program_.buffers[index];
  const std::size_t page_values = values_in(details.format, buffer.page_bytes);
  std::vector<std::uint8_t> bytes(buffer.page_bytes);
  std::vector<std::uint8_t> undefined(buffer.page_bytes);
  bool bytes_match = true;
  // A buffer on several cores must be right on each.
  do {
    for (std::uint64_t page = 0; page < buffer.pages; ++page) {
      audit.read_page(buffer, page, bytes, undefined);
      const std::uint64_t skipped = page * page_values % unit_values;
      std::vector<std::uint8_t> expected_bytes((skipped + page_values + unit_values - 1) / unit_values * unit_bytes);
      details.expected->generate(page * page_values / unit_values * unit_bytes, expected_bytes);
      const auto gap = std::ranges::find_if(undefined, [](std::uint8_t bits) { return bits != 0; });
      const auto differs = std::ranges::mismatch(bytes, expected_bytes).in1;
      if (gap != undefined.end()) {
        audit.report_gap(buffer, page, gap - undefined.begin());
      } else if (differs != bytes.end() && chip.world().options.check_ordering &&
                 !audit.was_written(buffer, page, differs - bytes.begin())) {
        audit.report_gap(buffer, page, differs - bytes.begin());
      }
      bytes_match &= differs == bytes.end();
      tally.add(decoded(index, bytes),
                std::span<const float>(decoded(source, expected_bytes)).subspan(skipped, page_values));
    }
    tally.end_group([&](std::uint64_t first, std::uint64_t count) {
      return fmt::format("page {} of '{}'", first / count, buffer.name);
    });
    if (!buffer.cores.empty()) buffer.cores.erase(buffer.cores.begin());
  } while (!buffer.cores.empty());
  if (tally.first_non_finite()) audit.report_non_finite("a value in " + *tally.first_non_finite());
  Check check = tally.result();
  if (check.passed && check.tolerance == 0 && is_integer_format(details.format.data) &&
      details_[source].format == details.format && !bytes_match) {
    check = {.rel_error = check.rel_error,
             .detail = fmt::format("the low bits of some integers in '{}' differ", buffer.name)};
  }
  return check;
}

std::optional<Check> Buffers::check(tensix::Chip& chip) const {
  std::optional<Check> worst;
  for (std::size_t index = 0; index < details_.size(); ++index) {
    if (!details_[index].expected) continue;
    const Check check = check_one(chip, index);
    if (!worst || std::pair(!check.passed, check.rel_error) > std::pair(!worst->passed, worst->rel_error))
      worst = check;
  }
  return worst;
}

std::optional<Array> Buffers::output(tensix::Chip& chip) const {
  const auto details =
      std::ranges::find_if(details_, [](const Details& candidate) { return candidate.expected != nullptr; });
  if (details == details_.end()) return std::nullopt;
  const std::size_t index = details - details_.begin();
  const Buffer& buffer = program_.buffers[index];
  std::vector<float> stored;
  std::vector<std::uint8_t> bytes(buffer.page_bytes);
  std::vector<std::uint8_t> undefined(buffer.page_bytes);
  for (std::uint64_t page = 0; page < buffer.pages; ++page) {
    OutputAudit(chip, false).read_page(buffer, page, bytes, undefined);
    const std::vector<float> values = decoded(index, bytes);
    stored.insert(stored.end(), values.begin(), values.end());
  }
  Array array = {details->shape.empty() ? std::vector{stored.size()} : details->shape, stored};
  for (std::size_t i = 0; i < stored.size(); ++i)
    array.values[i] = stored[stored_position(array.shape, details->format, details->row_major, i)];
  return array;
}

}  // namespace attnsim::user_program
