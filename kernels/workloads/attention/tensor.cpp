#include "kernels/workloads/attention/tensor.h"

#include <algorithm>

#include "models/common/numbers/codec.h"
#include "models/common/numbers/normal.h"
#include "models/common/numbers/random.h"

namespace attnsim {

Tensor::Tensor(std::uint64_t stream, std::uint32_t width, std::shared_ptr<const Array> array)
    : stream_(mix(stream)), width_(width), stride_(width), array_(std::move(array)) {}

Tensor Tensor::with_probes(std::shared_ptr<const Probes> probes, TensorRole role) const {
  Tensor view = *this;
  view.probes_ = std::move(probes);
  view.role_ = role;
  return view;
}

Tensor Tensor::narrowed(std::uint32_t width) const {
  Tensor view = *this;
  view.width_ = width;
  return view;
}

Tensor Tensor::with_last_rows(std::shared_ptr<const Array> rows, std::vector<std::uint32_t> lengths) const {
  Tensor view = *this;
  view.last_rows_ = std::move(rows);
  view.lengths_ = std::move(lengths);
  return view;
}

void Tensor::read(std::uint32_t batch, std::uint32_t head, std::uint64_t position, std::uint32_t first_column,
                  std::span<float> values) const {
  const auto live = values.first(std::min<std::size_t>(values.size(), width_ - std::min(width_, first_column)));
  std::ranges::fill(values.subspan(live.size()), 0.0F);
  if (live.empty()) return;
  if (last_rows_ && position + 1 == lengths_[batch]) {
    const std::size_t row = std::size_t{batch} * last_rows_->shape[1] + head;
    std::copy_n(&last_rows_->values[row * width_ + first_column], live.size(), live.begin());
  } else if (array_ && position < array_->shape[2]) {
    const std::size_t row = (std::size_t{batch} * array_->shape[1] + head) * array_->shape[2] + position;
    std::copy_n(&array_->values[row * stride_ + first_column], live.size(), live.begin());
  } else {
    fill_random(batch, head, position, first_column, live.size(), live);
  }
}

void Tensor::fill_random(std::uint32_t batch, std::uint32_t head, std::uint64_t first_position,
                         std::uint32_t first_column, std::size_t columns, std::span<float> rows) const {
  const std::uint64_t stream = stream_of(batch, head);
  if (probes_) return probes_->fill({role_, stream, batch, head}, first_position, first_column, columns, rows);
  for (std::size_t row = 0; row * columns < rows.size(); ++row)
    fill_normal(stream, (first_position + row) * stride_ + first_column, rows.subspan(row * columns, columns));
}

bool Tensor::is_random(std::uint32_t batch, std::uint64_t first_position, std::uint64_t rows) const {
  const bool has_last_row = last_rows_ && lengths_[batch] - std::uint64_t{1} - first_position < rows;
  return !has_last_row && (!array_ || first_position >= array_->shape[2]);
}

void Tensor::read_rows(std::uint32_t batch, std::uint32_t head, std::uint64_t first_position,
                       std::span<float> values) const {
  const std::size_t rows = values.size() / width_;
  if (is_random(batch, first_position, rows)) return fill_random(batch, head, first_position, 0, width_, values);
  for (std::size_t row = 0; row < rows; ++row)
    read(batch, head, first_position + row, 0, values.subspan(row * width_, width_));
}

void Tensor::read_tile(std::uint32_t batch, std::uint32_t head, std::uint64_t first_position, std::uint32_t column_tile,
                       Tile& tile) const {
  if ((column_tile + 1) * kTileSide <= width_ && is_random(batch, first_position, kTileSide))
    return fill_random(batch, head, first_position, column_tile * kTileSide, kTileSide, tile.values);
  for (std::uint32_t row = 0; row < kTileSide; ++row)
    read(batch, head, first_position + row, column_tile * kTileSide, {&tile.at(row, 0), kTileSide});
}

void Tensor::store_tile(std::uint32_t batch, std::uint32_t head, std::uint64_t first_position,
                        std::uint32_t column_tile, DataFormat format, std::uint8_t* bytes) const {
  Tile tile;
  read_tile(batch, head, first_position, column_tile, tile);
  encode_tile({format}, Rounding::kHost, tile, bytes);
}

}  // namespace attnsim
