// A consumer warp group: 64 rows of a tile. Each step starts Q K^T of this block and P V of the one before, and does
// this block's softmax while P V runs.
#include <cmath>
#include <numbers>

#include "kernels/gpu/fa3_paged/fa3_forward.h"
#include "models/common/numbers/math/row_math.h"

namespace attnsim::fa3 {
namespace {

using gpu::Element;
using gpu::Fragment;
using gpu::Operand;
using gpu::Sum;
using gpu::Task;

/// For each of a thread's rows of the output: a division by the group, and a 64-bit pointer.
constexpr gpu::Instructions kOutputPointers = {.alu = 24, .memory = 8, .wavefronts = 8, .scalar = 20};

class Consumer {
 public:
  Consumer(gpu::WarpGroup& group, const Forward& kernel)
      : group_(group),
        kernel_(kernel),
        attention_(kernel.attention),
        config_(kernel.config),
        index_(group.index() - 1),
        first_row_(index_ * kRowsPerConsumer),
        scale_(std::numbers::log2e_v<float> / std::sqrt(static_cast<float>(attention_.head_dim))),
        takes_turns_(config_.consumers() > 1 && config_.dim <= 128) {}

  Task run() {
    group_.issue(kKernelEntry);
    co_await group_.sync_threads();
    co_await group_.arrive(kernel_.query_empty);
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
      co_await store_log_sums();
    }
  }

 private:
  Task next_tile(std::uint64_t& index) {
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

  void begin_tile(const WorkTile& tile) {
    tile_ = tile;
    live_rows_ = std::min(tile.rows - std::min(tile.rows, first_row_), kRowsPerConsumer);
    for (Fragment* column : {&maxima_, &offsets_, &rescale_, &sums_}) *column = rows_of(1);
    scores_ = rows_of(config_.block_n);
    weights_ = rows_of(config_.block_n);
    output_ = rows_of(config_.v_dim);
    group_.fill(maxima_, -INFINITY);
    group_.fill(sums_, 0);
  }

  Task attend() {
    if (config_.append != 0) co_await append();
    co_await group_.wait(kernel_.query_full, tiles_done_++ % 2);
    co_await wait_for(kernel_.keys, key_uses_);
    co_await start_scores();
    co_await group_.wait_wgmma(0);
    co_await release(kernel_.keys, key_uses_++);
    softmax(tile_.end_block - 1);
    co_await keep_weights();
    group_.fill(output_, 0);

    for (std::uint32_t block = tile_.end_block - 1; block-- > tile_.first_block;) {
      group_.issue(kLoopStep);
      // Taking turns, the first consumer waits on behalf of all.
      if (!takes_turns_ || index_ == 0) co_await wait_for(kernel_.keys, key_uses_);
      if (takes_turns_) co_await group_.sync(kernel_.turn[index_]);
      co_await start_scores();
      if (!takes_turns_ || index_ == 0) co_await wait_for(kernel_.values, value_uses_);
      co_await start_output();
      if (takes_turns_) co_await group_.arrive(kernel_.turn[(index_ + 1) % config_.consumers()]);
      co_await group_.wait_wgmma(1);
      co_await release(kernel_.keys, key_uses_++);
      softmax(block);
      co_await group_.wait_wgmma(0);
      co_await release(kernel_.values, value_uses_++);
      co_await keep_weights();
      group_.scale_rows(output_, rescale_);
    }

    co_await group_.arrive(kernel_.query_empty);
    co_await wait_for(kernel_.values, value_uses_);
    co_await start_output();
    group_.stall_on_exchanges(2, 0);
    group_.map(
        rescale_, {.special = 2, .memory = 2, .wavefronts = 2, .scalar = 4},
        [&](std::uint32_t row, auto, auto) { return sums_.at(row) == 0 ? 0 : 1 / sums_.at(row); }, &sums_);
    co_await group_.wait_wgmma(0);
    co_await release(kernel_.values, value_uses_++);
    group_.scale_rows(output_, rescale_);
  }

  Task start_scores() {
    return group_.wgmma(scores_, kernel_.query.row_range(first_row_, kRowsPerConsumer),
                        kernel_.keys.blocks[kernel_.slot(key_uses_).stage], Operand::kRowPerN, Sum::kAfresh);
  }

  Task start_output() {
    const gpu::Shared values = kernel_.values.blocks[kernel_.slot(value_uses_).stage];
    if (config_.weights_in_registers)
      return group_.wgmma(output_, weights_, values, Operand::kRowPerK, Sum::kAccumulate);
    return group_.wgmma(output_, shared_weights(), values, Operand::kRowPerK, Sum::kAccumulate);
  }

  Task keep_weights() {
    group_.round_to_bf16(weights_, scores_);
    if (!config_.weights_in_registers) co_await group_.store(shared_weights(), weights_, Element::kBf16);
  }

  Task wait_for(const Pipeline& pipeline, std::uint32_t use, gpu::Here here = gpu::Here()) {
    return group_.wait(pipeline.full[kernel_.slot(use).stage], kernel_.slot(use).parity, here);
  }

  Task release(const Pipeline& pipeline, std::uint32_t use, gpu::Here here = gpu::Here()) {
    return group_.arrive(pipeline.empty[kernel_.slot(use).stage], config_.tma ? 1 : gpu::kGroupThreads, here);
  }

  /// The first block that a tile takes is always masked, and the others only if they cross an edge.
  void mask(std::uint32_t block) {
    const std::int64_t first = attention_.left_pad + std::int64_t{block} * config_.block_n;
    const auto visible = [&](std::uint32_t row) {
      return attention_.visible(tile_.sequence, kernel_.token_of(tile_, row));
    };
    if (block + 1 < tile_.end_block && first >= visible(tile_.rows - 1).first &&
        first + config_.block_n <= visible(0).second)
      return;
    group_.mask(scores_, [&](std::uint32_t row) {
      const auto range = visible(first_row_ + row);
      return std::pair(range.first - first, range.second - first);
    });
  }

  void softmax(std::uint32_t block) {
    mask(block);
    group_.map(rescale_, {.fma = 1}, [&](std::uint32_t row, auto, auto) { return maxima_.at(row); });
    group_.row_max(maxima_, scores_);
    // A row that has seen no key yet would give infinity minus infinity.
    group_.map(offsets_, {.scalar = 2},
               [&](std::uint32_t row, auto, auto) { return maxima_.at(row) == -INFINITY ? 0 : maxima_.at(row); });
    group_.exp2(rescale_, scale_, offsets_);
    group_.scale_rows(sums_, rescale_);
    group_.exp2(scores_, scale_, offsets_);
    group_.add_row_sums(sums_, scores_);
  }

  /// A whole result goes through shared memory to be stored in wide rows; a split's goes straight out. The
  /// varlen kernel makes both kinds, and always fills shared memory.
  Task store_output() {
    const bool whole = config_.splits_of(tile_.sequence) == 1;
    const Element element = whole ? Element::kBf16 : Element::kFloat;
    const std::uint32_t row_bytes = attention_.v_head_dim * bytes_of(element);
    place_rows(row_bytes, !whole);
    if (whole || config_.varlen) {
      const double matrices = config_.v_dim / 16.0;
      co_await group_.sync(kernel_.epilogue);
      group_.issue({.memory = 2 * matrices, .wavefronts = 8 * matrices});
      co_await group_.sync(kernel_.epilogue);
    }
    co_await group_.arrive(kernel_.output_stored, 1);
    group_.issue(kOutputPointers);
    co_await group_.store(gathered(whole ? attention_.output : kernel_.partial_output, row_offsets_, row_bytes),
                          output_, element);
  }

  Task store_log_sums() {
    group_.map(sums_, {.fma = 2, .special = 1, .scalar = 6}, [&](std::uint32_t row, auto, float sum) {
      return sum > 0 ? maxima_.at(row) * scale_ + log2_of(sum) : -INFINITY;
    });
    place_rows(sizeof(float), true);
    return group_.store(gathered(kernel_.log_sums, row_offsets_, sizeof(float)), sums_, Element::kFloat);
  }

  void place_rows(std::uint32_t row_bytes, bool by_split) {
    row_offsets_.resize(live_rows_);
    for (std::uint32_t row = 0; row < live_rows_; ++row) {
      const std::uint32_t token = kernel_.token_of(tile_, first_row_ + row);
      const std::uint32_t head = kernel_.head_of(tile_, first_row_ + row);
      row_offsets_[row] = row_bytes * (by_split ? kernel_.partial_row(tile_.split, tile_.sequence, head, token)
                                                : attention_.query_row(tile_.sequence, token, head));
    }
  }

  /// Every tile puts the new tokens that it will read into the cache, so none has to wait for another.
  Task append() {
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
      co_await copy_rows(kernel_.new_value, source, attention_.value, rows, attention_.v_head_dim);
    }
    co_await group_.arrive(kernel_.appended);
  }

  Task copy_rows(gpu::Global from, std::int64_t first_row, gpu::Global cache, const std::vector<std::int64_t>& rows,
                 std::uint32_t dim) {
    const std::uint32_t row_bytes = dim * kValueBytes;
    const auto count = static_cast<std::uint32_t>(rows.size());
    Fragment tokens = group_.fragment(kRowsPerConsumer, dim, count);
    const gpu::Rows source = {from + first_row * row_bytes, count, row_bytes,
                              std::int64_t{row_bytes} * attention_.kv_heads};
    co_await group_.load(tokens, source, Element::kBf16);
    row_offsets_.resize(count);
    std::ranges::transform(rows, row_offsets_.begin(), [&](std::int64_t row) { return row * row_bytes; });
    co_await group_.store(gathered(cache, row_offsets_, row_bytes), tokens, Element::kBf16);
  }

  Fragment rows_of(std::uint32_t columns) { return group_.fragment(kRowsPerConsumer, columns, live_rows_); }
  gpu::Shared shared_weights() const { return kernel_.weights.row_range(first_row_, kRowsPerConsumer); }

  gpu::WarpGroup& group_;
  const Forward& kernel_;
  const gpu::Attention& attention_;
  const Config& config_;
  std::uint32_t index_;
  std::uint32_t first_row_;
  float scale_;
  bool takes_turns_;  ///< So that one's softmax overlaps another's products.
  WorkTile tile_;
  std::uint32_t live_rows_ = 0;
  std::uint32_t tiles_done_ = 0;
  std::uint32_t key_uses_ = 0;
  std::uint32_t value_uses_ = 0;
  Fragment scores_, weights_, output_, maxima_, offsets_, rescale_, sums_;
  std::vector<std::int64_t> row_offsets_;
};

}  // namespace

Task consume(gpu::WarpGroup& group, const Forward& kernel) {
  Consumer consumer(group, kernel);
  co_await consumer.run();
}

}  // namespace attnsim::fa3
