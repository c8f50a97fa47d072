// What a consumer does around its loops: it takes tiles, appends new tokens and stores results.
#include "kernels/gpu/fa3_paged/fa3_consumer.h"

#include <algorithm>

namespace attnsim::fa3 {
namespace {

using gpu::Element;
using gpu::Task;

/// For each of a thread's rows of the output: a division by the group, and a 64-bit pointer.
constexpr gpu::Instructions kOutputPointers = {.alu = 24, .memory = 8, .wavefronts = 8, .scalar = 20};

bool takes_turns(const Config& config) {
  return config.overlaps && config.consumers() > 1 && (config.fp8 ? config.dim >= 128 : config.dim <= 128);
}

}  // namespace

Consumer::Consumer(gpu::WarpGroup& group, const Forward& kernel)
    : group_(group),
      kernel_(kernel),
      attention_(kernel.attention),
      config_(kernel.config),
      index_(group.index() - 1),
      follows_(index_ >= config_.row_groups()),
      first_row_(follows_ ? 0 : index_ * kRowsPerConsumer),
      first_column_(follows_ ? config_.consumer_columns() : 0),
      takes_turns_(takes_turns(config_)),
      softmax_(group, kernel) {}

Task Consumer::run() {
  group_.issue(kKernelEntry);
  co_await group_.sync_threads();
  co_await group_.arrive(follows_ ? kernel_.weights_empty : kernel_.query_empty);
  if (kernel_.is_dynamic()) co_await group_.arrive(kernel_.tile_empty);
  if (takes_turns_ && index_ + 1 == config_.consumers()) co_await group_.arrive(kernel_.turn[0]);
  std::uint64_t index = group_.cta();
  if (config_.varlen) co_await next_tile(index);
  while (index < kernel_.tile_count()) {
    group_.issue(kTileSetup);
    begin_tile(kernel_.tile(index));
    if (!tile_.empty()) co_await attend();
    co_await next_tile(index);
    if (index >= kernel_.tile_count()) co_await group_.allow_next_launch();
    if (!tile_.empty()) co_await store_output();
    if (!follows_) co_await store_log_sums();
  }
}

Task Consumer::next_tile(std::uint64_t& index) {
  if (!kernel_.is_dynamic()) {
    index += kernel_.ctas;
    co_return;
  }
  std::int32_t drawn = 0;
  co_await group_.sync(kernel_.tile_full);
  co_await group_.load_word(kernel_.next_tile, drawn);
  co_await group_.arrive(kernel_.tile_empty);
  index = drawn;
}

void Consumer::begin_tile(const WorkTile& tile) {
  tile_ = tile;
  live_rows_ = std::min(tile.rows - std::min(tile.rows, first_row_), kRowsPerConsumer);
  output_ = rows_of(config_.consumer_columns());
  if (follows_) return;
  scores_ = rows_of(config_.block_n);
  weights_ = rows_of(config_.block_n);
  softmax_.begin(tile, first_row_, live_rows_);
}

Task Consumer::attend() {
  if (follows_) {
    co_await follow();
    co_return;
  }
  if (config_.append != 0) co_await append();
  co_await softmax_.load_sinks();
  co_await group_.wait(kernel_.query_full, tiles_done_++ % 2);
  const Task loop = config_.overlaps ? attend_overlapped() : attend_in_order();
  co_await loop;
}

/// A whole result goes through shared memory to be stored in wide rows; a split's goes straight out. The
/// varlen kernel makes both kinds, and always fills shared memory.
Task Consumer::store_output() {
  const bool whole = config_.splits_of(tile_.sequence) == 1;
  const Element element = whole ? Element::kBf16 : Element::kFloat;
  const std::uint32_t size = bytes_of(element);
  place_rows(attention_.v_head_dim * size, !whole);
  if (whole || config_.varlen) {
    const double matrices = output_.columns / 16.0;
    co_await group_.sync(kernel_.epilogue);
    group_.issue({.memory = 2 * matrices, .wavefronts = 8 * matrices});
    co_await group_.sync(kernel_.epilogue);
  }
  co_await group_.arrive(kernel_.output_stored, 1);
  group_.issue(kOutputPointers);
  const gpu::Global first = (whole ? attention_.output : kernel_.partial_output) + std::int64_t{first_column_} * size;
  const std::uint32_t columns = std::min(output_.columns, attention_.v_head_dim - first_column_);
  co_await group_.store(gathered(first, row_offsets_, columns * size), output_, element);
}

Task Consumer::store_log_sums() {
  const gpu::Fragment& log_sums = softmax_.take_log_sums();
  place_rows(sizeof(float), true);
  return group_.store(gathered(kernel_.log_sums, row_offsets_, sizeof(float)), log_sums, Element::kFloat);
}

void Consumer::place_rows(std::uint32_t row_bytes, bool by_split) {
  row_offsets_.resize(live_rows_);
  for (std::uint32_t row = 0; row < live_rows_; ++row) {
    const std::uint32_t token = kernel_.token_of(tile_, first_row_ + row);
    const std::uint32_t head = kernel_.head_of(tile_, first_row_ + row);
    row_offsets_[row] = row_bytes * (by_split ? kernel_.partial_row(tile_.split, tile_.sequence, head, token)
                                              : attention_.query_row(tile_.sequence, token, head));
  }
}

/// Every tile puts the new tokens that it will read into the cache, so none has to wait for another.
Task Consumer::append() {
  const std::uint32_t length = attention_.kv_len[tile_.sequence];
  const std::uint32_t first_new = length - config_.append;
  const std::uint32_t begin = std::max(first_new, attention_.left_pad + tile_.first_block * config_.block_n);
  const std::uint32_t end = std::min(length, attention_.left_pad + tile_.end_block * config_.block_n);
  std::vector<std::int64_t> rows;
  for (std::uint32_t first = begin + first_row_; first < end; first += config_.block_m) {
    co_await kernel_.find_rows(group_, tile_, first, std::min(end - first, kRowsPerConsumer), rows);
    const std::int64_t source =
        (std::int64_t{tile_.sequence} * config_.append + first - first_new) * attention_.kv_heads +
        kernel_.kv_head(tile_);
    co_await copy_rows(kernel_.new_key, source, attention_.key, rows, attention_.head_dim);
    if (!attention_.v_is_k)
      co_await copy_rows(kernel_.new_value, source, attention_.value, rows, attention_.v_head_dim);
  }
  co_await group_.arrive(kernel_.appended);
}

Task Consumer::copy_rows(gpu::Global from, std::int64_t first_row, gpu::Global cache,
                         const std::vector<std::int64_t>& rows, std::uint32_t dim) {
  const std::uint32_t row_bytes = dim * bytes_of(attention_.element);
  const auto count = static_cast<std::uint32_t>(rows.size());
  gpu::Fragment tokens = group_.fragment(kRowsPerConsumer, dim, count);
  const gpu::Rows source = {from + first_row * row_bytes, count, row_bytes,
                            std::int64_t{row_bytes} * attention_.kv_heads};
  co_await group_.load(tokens, source, attention_.element);
  row_offsets_.resize(count);
  std::ranges::transform(rows, row_offsets_.begin(), [&](std::int64_t row) { return row * row_bytes; });
  co_await group_.store(gathered(cache, row_offsets_, row_bytes), tokens, attention_.element);
}

Task consume(gpu::WarpGroup& group, const Forward& kernel) {
  Consumer consumer(group, kernel);
  co_await consumer.run();
}

}  // namespace attnsim::fa3
