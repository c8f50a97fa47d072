#include "kernels/workloads/attention/tensor.h"

#include <algorithm>
#include <tuple>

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

Tensor Tensor::with_last_rows(std::shared_ptr<const Array> rows, const std::vector<std::uint32_t>& lengths,
                              const std::vector<std::uint32_t>& counts) const {
  LastRows last = {.values = std::move(rows), .head_values = width_};
  std::size_t tokens = 0;
  for (std::size_t sequence = 0; sequence < lengths.size(); tokens += counts[sequence++])
    last.sequences.push_back({lengths[sequence] - counts[sequence], counts[sequence], tokens});
  last.token_values = last.values->values.size() / std::max<std::size_t>(tokens, 1);
  Tensor view = *this;
  view.last_rows_ = std::make_shared<const LastRows>(std::move(last));
  return view;
}

Tensor Tensor::with_first_rows(std::uint32_t length, RowSource source) const {
  Tensor view = *this;
  view.first_length_ = length;
  view.first_rows_ = std::move(source);
  return view;
}

Tensor Tensor::with_shared_pages(std::shared_ptr<const PageTable> table) const {
  Tensor view = *this;
  view.shared_pages_ = std::move(table);
  return view;
}

const float* Tensor::last_row(std::uint32_t batch, std::uint32_t head, std::uint64_t position) const {
  if (!last_rows_) return nullptr;
  const LastRows::OfSequence& own = last_rows_->sequences[batch];
  if (position - own.position >= own.count) return nullptr;
  const std::size_t token = own.token + position - own.position;
  return &last_rows_->values->values[token * last_rows_->token_values + std::size_t{head} * last_rows_->head_values];
}

std::pair<std::uint32_t, std::uint64_t> Tensor::source_of(std::uint32_t batch, std::uint64_t position) const {
  if (!shared_pages_ || position > UINT32_MAX) return {batch, position};
  const std::uint64_t page_size = shared_pages_->page_size();
  const PageTable::Place source = shared_pages_->source({batch, static_cast<std::uint32_t>(position / page_size)});
  return {source.sequence, source.index * page_size + position % page_size};
}

void Tensor::read(std::uint32_t batch, std::uint32_t head, std::uint64_t position, std::uint32_t first_column,
                  std::span<float> values) const {
  const auto live = values.first(std::min<std::size_t>(values.size(), width_ - std::min(width_, first_column)));
  std::ranges::fill(values.subspan(live.size()), 0.0F);
  if (live.empty()) return;
  std::tie(batch, position) = source_of(batch, position);
  if (const float* last = last_row(batch, head, position)) {
    std::copy_n(last + first_column, live.size(), live.begin());
  } else if (const float* first = position < first_length_ ? first_rows_(batch, head, position) : nullptr) {
    std::copy_n(first + first_column, live.size(), live.begin());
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
  if (last_rows_) {
    const LastRows::OfSequence& own = last_rows_->sequences[batch];
    if (first_position < own.position + own.count && own.position < first_position + rows) return false;
  }
  for (std::uint64_t position = first_position; shared_pages_ && position < first_position + rows; ++position) {
    if (source_of(batch, position) != std::pair(batch, position)) return false;
  }
  return first_position >= first_length_ && (!array_ || first_position >= array_->shape[2]);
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
