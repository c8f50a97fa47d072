#include "kernels/gpu/common/buffers.h"

#include <fmt/core.h>

#include <cstring>

#include "base/arithmetic.h"
#include "models/common/numbers/math/row_math.h"
#include "models/gpu/tile/elements.h"
#include "models/gpu/world.h"

namespace attnsim {
namespace {

class MatrixContent final : public Content {
 public:
  MatrixContent(std::uint32_t columns, gpu::Element element, RowSource source)
      : columns_(columns), element_(element), size_(bytes_of(element)), source_(std::move(source)) {}

  void generate(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    constexpr std::size_t kAtOnce = 512;
    std::array<float, kAtOnce> values;
    std::array<std::uint8_t, kAtOnce * sizeof(float)> encoded;
    while (!bytes.empty()) {
      const std::uint64_t index = offset / size_;
      const std::size_t skipped = offset % size_;
      const std::uint32_t column = index % columns_;
      const auto part = std::span(values).first(
          std::min({kAtOnce, std::size_t{columns_ - column}, ceil_div(skipped + bytes.size(), size_)}));
      source_(index / columns_, column, part);
      encode_elements(part, element_, encoded.data());
      const std::size_t count = std::min(bytes.size(), part.size() * size_ - skipped);
      std::memcpy(bytes.data(), &encoded[skipped], count);
      offset += count;
      bytes = bytes.subspan(count);
    }
  }

 private:
  std::uint32_t columns_;
  gpu::Element element_;
  std::uint32_t size_;
  RowSource source_;
};

class TableContent final : public Content {
 public:
  explicit TableContent(std::vector<std::int32_t> entries) : entries_(std::move(entries)) {}

  void generate(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    std::memcpy(bytes.data(), std::as_bytes(std::span(entries_)).subspan(offset).data(), bytes.size());
  }

 private:
  std::vector<std::int32_t> entries_;
};

}  // namespace

gpu::Buffer matrix_buffer(std::string name, std::uint64_t rows, std::uint32_t columns, gpu::Element element,
                          RowSource source) {
  return {std::move(name), rows * columns * bytes_of(element),
          std::make_shared<MatrixContent>(columns, element, std::move(source))};
}

gpu::Buffer table_buffer(std::string name, const std::vector<std::int32_t>& entries, std::uint32_t columns) {
  return {std::move(name), entries.size() * sizeof(std::int32_t), std::make_shared<TableContent>(entries), columns};
}

void read_back(gpu::World& world, gpu::Global from, gpu::Element element, std::span<float> values, bool report) {
  std::vector<std::uint8_t> bytes(values.size() * bytes_of(element));
  world.memory.read(from, bytes);
  decode_elements(bytes.data(), element, values);
  if (!report || !holds_nan(values)) return;
  const std::optional<std::int64_t> gap = world.memory.first_unwritten(from, bytes.size());
  if (!gap) return;
  const Origin writer = world.last_writers[from.buffer];
  world.raise(FindingKind::kUnwrittenOutput, writer, [&] {
    const std::string& name = world.program.buffers[from.buffer].name;
    return Diagnosis{.message = writer.site == trace::kNone
                                    ? fmt::format("nothing stores to '{}'", name)
                                    : fmt::format("the stores to '{}' leave out offset {}", name, *gap),
                     .cure = "check the grid's size, and the index and the guard of the store",
                     .consequence = true};
  });
}

}  // namespace attnsim
