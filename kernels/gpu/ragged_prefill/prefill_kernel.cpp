#include "kernels/gpu/ragged_prefill/prefill_kernel.h"

#include <cmath>
#include <cstring>
#include <numbers>

#include "base/arithmetic.h"
#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/math/bf16_product.h"
#include "models/common/numbers/math/row_math.h"

namespace attnsim::ragged {
namespace {

using gpu::Task;
using Bytes = std::span<std::uint8_t>;
using ReadBytes = std::span<const std::uint8_t>;

constexpr float kLowestScore = -5e4F;
constexpr gpu::Instructions kNextSequence = {.scalar = 24};

struct Arrays : Problem {
  gpu::Shared queries;
  gpu::Shared keys;
  gpu::Shared values;
  gpu::Shared scores;
};

/// The only warp group of a CTA.
class Block {
 public:
  Block(gpu::WarpGroup& group, const Arrays& kernel)
      : group_(group),
        kernel_(kernel),
        shape_(kernel.attention),
        schedule_(kernel.schedule),
        phases_(Phases::of(schedule_, group)),
        dim_(schedule_.dim),
        kv_head_(group.cta() / schedule_.blocks) {}

  /// The tiles of all sequences are numbered in a row, and dealt to the CTAs in turn.
  Task run() {
    std::uint32_t tile = group_.cta() % schedule_.blocks;
    for (sequence_ = 0; sequence_ < shape_.batch; ++sequence_) {
      query_tokens_.fill(static_cast<std::int32_t>(sequence_));
      ++query_tokens_[1];
      key_tokens_ = query_tokens_;
      group_.issue(kNextSequence);
      co_await group_.look_up(kernel_.starts, 0, query_tokens_);
      const std::uint32_t tiles = ceil_div(packed_rows(), schedule_.tile_q);
      if (tile < tiles) co_await group_.look_up(kernel_.starts, 1, key_tokens_);
      for (; tile < tiles; tile += schedule_.blocks) co_await attend(tile * schedule_.tile_q);
      tile -= tiles;
    }
  }

 private:
  std::uint32_t packed_rows() const { return (query_tokens_[1] - query_tokens_[0]) * shape_.group(); }
  std::uint32_t key_count() const { return key_tokens_[1] - key_tokens_[0]; }
  OutputRow unpacked(std::uint32_t row) const {
    return {(first_row_ + row) / shape_.group(), (first_row_ + row) % shape_.group()};
  }
  std::int64_t row_number(OutputRow row) const {
    return (query_tokens_[0] + row.token) * shape_.heads + kv_head_ * shape_.group() + row.head;
  }
  std::size_t if_values(std::size_t count) const { return group_.has_values() ? count : 0; }
  void charge(const Phase& phase) {
    group_.issue(phase.instructions);
    group_.stall(phase.latency);
  }

  /// Masked chunks are loaded and multiplied like any other.
  Task attend(std::uint32_t first_row) {
    first_row_ = first_row;
    rows_ = std::min(schedule_.tile_q, packed_rows() - first_row);
    maxima_.assign(rows_, kLowestScore);
    sums_.assign(rows_, 1);
    output_.assign(if_values(std::size_t{rows_} * dim_), 0);
    co_await load_query();
    for (std::uint32_t first = 0; first < key_count(); first += schedule_.tile_kv) {
      co_await load_keys(first);
      co_await load_values(first);
      co_await score();
      co_await softmax(first);
      co_await weigh_values();
    }
    co_await store_output();
  }

  /// Rows past the end are zeros.
  Task fetch(gpu::Rows rows, std::uint32_t tile_rows) {
    fetched_.assign(if_values(std::size_t{tile_rows} * 2 * dim_), 0);
    return group_.read(rows, fetched_);
  }

  Task fetch_chunk(gpu::Global tensor, std::uint32_t first) {
    const std::int64_t row = (std::int64_t{key_tokens_[0]} + first) * shape_.kv_heads + kv_head_;
    return fetch({tensor + row * 2 * dim_, std::min(schedule_.tile_kv, key_count() - first), 2 * dim_,
                  std::int64_t{2} * dim_ * shape_.kv_heads},
                 schedule_.tile_kv);
  }

  /// A column pairs with the one half a head away.
  void rotate(std::uint32_t row, std::int64_t position) {
    if (!schedule_.rotary || !group_.has_values()) return;
    while (frequencies_.size() < dim_ / 2)
      frequencies_.push_back(std::pow(kernel_.rope_theta, -2.0 * static_cast<double>(frequencies_.size()) / dim_));
    std::vector<float> values(dim_);
    widen_from_bf16(&fetched_[row * 2 * dim_], values);
    for (std::uint32_t i = 0; i < dim_ / 2; ++i) {
      const auto cosine = static_cast<float>(std::cos(static_cast<double>(position) * frequencies_[i]));
      const auto sine = static_cast<float>(std::sin(static_cast<double>(position) * frequencies_[i]));
      const float low = values[i];
      values[i] = low * cosine - values[i + dim_ / 2] * sine;
      values[i + dim_ / 2] = values[i + dim_ / 2] * cosine + low * sine;
    }
    narrow_to_bf16(values, &fetched_[row * 2 * dim_]);
  }

  Task stage(gpu::Shared array, const Phase& phase) {
    Bytes target;
    co_await group_.write(array, target);
    std::ranges::copy(fetched_, target.begin());
    charge(phase);
    co_await group_.sync_threads();
  }

  Task load_query() {
    offsets_.resize(rows_);
    for (std::uint32_t row = 0; row < rows_; ++row) offsets_[row] = row_number(unpacked(row)) * 2 * dim_;
    co_await fetch(gathered(shape_.query, offsets_, 2 * dim_), schedule_.tile_q);
    for (std::uint32_t row = 0; row < rows_; ++row)
      rotate(row, std::int64_t{key_count()} - shape_.q_len[sequence_] + unpacked(row).token);
    co_await stage(kernel_.queries, phases_.load_query);
  }

  Task load_keys(std::uint32_t first) {
    Bytes target;
    co_await fetch_chunk(shape_.key, first);
    co_await group_.write(kernel_.keys, target);
    const std::uint32_t stride = schedule_.key_address(0, 1);
    for (std::uint32_t key = 0; key < if_values(schedule_.tile_kv); ++key) {
      rotate(key, first + key);
      std::uint8_t* start = &target[schedule_.key_address(key, 0)];
      for (std::uint32_t column = 0; column < dim_; ++column)
        std::memcpy(start + column * stride, &fetched_[2 * (key * dim_ + column)], 2);
    }
    charge(phases_.load_keys);
    co_await group_.sync_threads();
  }

  Task load_values(std::uint32_t first) {
    co_await fetch_chunk(shape_.value, first);
    co_await stage(kernel_.values, phases_.load_values);
  }

  Task score() {
    ReadBytes queries;
    ReadBytes keys;
    co_await group_.read(kernel_.queries, queries);
    co_await group_.read(kernel_.keys, keys);
    scores_.assign(if_values(std::size_t{rows_} * schedule_.tile_kv), 0);
    if (group_.has_values()) {
      widened_.resize(output_.size());
      widen_from_bf16(queries.data(), widened_);
      if (schedule_.transposed()) {
        add_product(widened_, {keys.data(), schedule_.key_pitch(), dim_, schedule_.tile_kv}, scores_);
      } else {
        add_product_with_transpose(widened_, {keys.data(), schedule_.key_pitch(), schedule_.tile_kv, dim_}, scores_);
      }
    }
    charge(phases_.scores);
    co_await group_.sync_threads();
    co_await store_scores(phases_.store_scores);
  }

  Task store_scores(const Phase& phase) {
    Bytes target;
    co_await group_.write(kernel_.scores, target);
    std::copy_n(reinterpret_cast<const std::uint8_t*>(scores_.data()), scores_.size() * sizeof(float), target.begin());
    charge(phase);
    co_await group_.sync_threads();
  }

  Task load_scores() {
    ReadBytes source;
    co_await group_.read(kernel_.scores, source);
    std::copy_n(source.begin(), scores_.size() * sizeof(float), reinterpret_cast<std::uint8_t*>(scores_.data()));
  }

  Task softmax(std::uint32_t first) {
    const float scale = std::numbers::log2e_v<float> / std::sqrt(static_cast<float>(dim_));
    const std::uint32_t width = schedule_.tile_kv;
    co_await load_scores();
    for (std::uint32_t row = 0; row < if_values(rows_); ++row) {
      const std::span<float> all = std::span(scores_).subspan(row * width, width);
      const std::int64_t end = shape_.visible(sequence_, unpacked(row).token).second;
      const std::span<float> seen = all.first(std::clamp<std::int64_t>(end - first, 0, width));
      const float maximum = max_of_row(seen, maxima_[row]);
      const float decay = exp2_of(scale * (std::exchange(maxima_[row], maximum) - maximum));
      exp2_of_row(seen, scale, maximum);
      std::ranges::fill(all.subspan(seen.size()), 0.0F);
      sums_[row] = sums_[row] * decay + sum_of_row(seen);
      if (decay == 1) continue;
      for (float& value : std::span(output_).subspan(row * dim_, dim_)) value *= decay;
    }
    co_await store_scores(phases_.softmax);
  }

  Task weigh_values() {
    ReadBytes values;
    co_await load_scores();
    co_await group_.read(kernel_.values, values);
    if (group_.has_values()) {
      // The host's product rounds its left operand to bf16, so what that drops goes through it as well.
      const Bf16Matrix matrix = {values.data(), 2 * dim_, schedule_.tile_kv, dim_};
      add_product(scores_, matrix, output_);
      for (float& weight : scores_) weight -= from_bf16(bf16_nearest_even(weight));
      add_product(scores_, matrix, output_);
    }
    charge(phases_.weigh_values);
  }

  Task store_output() {
    const float scale = std::numbers::log2e_v<float> / std::sqrt(static_cast<float>(dim_));
    std::vector<std::int64_t> sum_offsets(rows_);
    offsets_.clear();
    fetched_.resize(if_values(output_.size() * 2));
    for (std::uint32_t row = 0; row < rows_; ++row) {
      sum_offsets[row] = row_number(unpacked(row)) * 4;
      const OutputRow place = schedule_.index_fault
                                  ? miscompiled_row(first_row_ + row, row % schedule_.output_rows(), shape_.group())
                                  : unpacked(row);
      if (place.token >= shape_.q_len[sequence_]) continue;
      if (group_.has_values()) {
        const std::span<float> values = std::span(output_).subspan(row * dim_, dim_);
        for (float& value : values) value /= sums_[row];
        narrow_to_bf16(values, &fetched_[offsets_.size() * 2 * dim_]);
      }
      offsets_.push_back(row_number(place) * 2 * dim_);
    }
    for (std::uint32_t row = 0; row < rows_; ++row) sums_[row] = scale * maxima_[row] + log2_of(sums_[row]);
    const ReadBytes log_sums(reinterpret_cast<const std::uint8_t*>(sums_.data()), 4 * rows_);
    charge(phases_.store_output);
    co_await group_.write(gathered(shape_.output, offsets_, 2 * dim_), fetched_);
    co_await group_.write(gathered(kernel_.log_sums, sum_offsets, 4), log_sums);
  }

  gpu::WarpGroup& group_;
  const Arrays& kernel_;
  const gpu::Attention& shape_;
  const Schedule& schedule_;
  Phases phases_;
  std::uint32_t dim_;
  std::uint32_t kv_head_;
  std::uint32_t sequence_ = 0;
  std::array<std::int32_t, 2> query_tokens_{};  ///< The sequence's first, and one past its last.
  std::array<std::int32_t, 2> key_tokens_{};
  std::uint32_t first_row_ = 0;
  std::uint32_t rows_ = 0;  ///< Those of the tile that exist.
  std::vector<std::int64_t> offsets_;
  std::vector<std::uint8_t> fetched_;
  std::vector<double> frequencies_;
  std::vector<float> widened_;
  std::vector<float> scores_;
  std::vector<float> maxima_;
  std::vector<float> sums_;
  std::vector<float> output_;
};

}  // namespace

gpu::Launch prefill_launch(const Problem& problem) {
  const Schedule& schedule = problem.schedule;
  const std::uint32_t pitch = 2 * schedule.dim;
  const std::uint32_t sums = schedule.output_rows() * schedule.dim / 16;
  gpu::Launch launch = {.name = "attention",
                        .ctas = std::uint64_t{schedule.blocks} * problem.attention.kv_heads,
                        .registers = 96 + std::max(sums, 32U)};
  const auto array = [&](const char* name, std::uint32_t rows, std::uint32_t row_bytes) {
    return launch.shared({.name = name, .rows = rows, .row_bytes = row_bytes, .swizzled = false});
  };
  const Arrays kernel = {problem, array("q", schedule.tile_q, pitch),
                         array("k", schedule.transposed() ? schedule.dim : schedule.tile_kv, schedule.key_pitch()),
                         array("v", schedule.tile_kv, pitch), array("scores", schedule.tile_q, 4 * schedule.tile_kv)};
  array("row_statistics", 3, 4 * schedule.tile_q);
  launch.body = [kernel](gpu::WarpGroup& group) -> Task {
    Block block(group, kernel);
    co_await block.run();
  };
  return launch;
}

}  // namespace attnsim::ragged
