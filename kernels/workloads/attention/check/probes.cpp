#include "kernels/workloads/attention/check/probes.h"

#include <Eigen/Core>
#include <bit>
#include <cmath>
#include <numbers>

#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/normal.h"
#include "models/common/numbers/random.h"

namespace attnsim {
namespace {

/// In a shorter sequence every key shows by itself, and runs would leave too few different scores.
constexpr std::uint32_t kLeastKeys = 32;
/// Runs take their random rows from far beyond any position.
constexpr std::uint64_t kFirstRunRow = std::uint64_t{1} << 34;
/// The size of what is written into K. Every format and fidelity holds it exactly.
constexpr float kKeyMark = 2;
/// Scores near a higher cap would be too coarse in bf16 to show anything.
constexpr float kMostProbedCap = 64;

/// Run r is the keys from 4r - 2 to 4r + 1.
std::uint64_t run_of(std::uint64_t position) { return (position + 2) / 4; }

/// Random rows at the cost of a copy: a stretch of one list of normal values, times a stretch of a list of signs.
class RowPool {
 public:
  RowPool() {
    fill_normal(0, 0, {values_.data(), kLength});
    fill_normal(1, 0, {signs_.data(), kLength});
    signs_ = signs_.sign();
  }

  /// `bits` choose the row.
  void fill(std::uint64_t bits, std::uint32_t first_column, std::span<float> row) const {
    const auto count = static_cast<Eigen::Index>(row.size());
    Eigen::Map<Eigen::ArrayXf>(row.data(), count) = values_.segment(bits % kStarts + first_column, count) *
                                                    signs_.segment(bits / kStarts % kStarts + first_column, count);
  }
  const float* signs(std::uint64_t bits) const { return &signs_[bits % kStarts]; }

 private:
  static constexpr std::uint32_t kStarts = 4096;
  static constexpr std::uint32_t kLength = kStarts + Probes::kMostHeadDim;

  Eigen::ArrayXf values_{kLength};
  Eigen::ArrayXf signs_{kLength};
};

const RowPool& row_pool() {
  static const RowPool pool;
  return pool;
}

std::uint32_t tally_width_for(std::uint32_t v_head_dim) {
  if (v_head_dim >= 32) return 16;
  return v_head_dim >= 8 ? 4 : 0;
}

}  // namespace

/// The part of a row that is being read. Writes to its other columns are dropped.
class Probes::RowPart {
 public:
  RowPart(std::uint32_t first_column, std::span<float> values) : first_column_(first_column), values_(values) {}

  void set(std::uint32_t column, float value) const {
    if (column - first_column_ < values_.size()) values_[column - first_column_] = value;
  }
  void multiply(float factor) const {
    for (float& value : values_) value *= factor;
  }

 private:
  std::uint32_t first_column_;
  std::span<float> values_;
};

Probes::Probes(const Shape& shape, std::vector<KeyRange> seen, Options options)
    : shape_(shape),
      query_factor_(std::exp2(-std::round(std::log2(shape.scale * std::sqrt(static_cast<float>(shape.head_dim)))))),
      tally_width_(tally_width_for(shape.v_head_dim)),
      seen_(std::move(seen)),
      options_(options) {}

bool Probes::is_seen(std::uint32_t sequence, std::uint64_t position) const {
  return position >= seen_[sequence].first && position < seen_[sequence].second;
}

bool Probes::has_tally(std::uint32_t sequence) const {
  return tally_width_ != 0 && seen_[sequence].second >= seen_[sequence].first + kLeastKeys;
}

bool Probes::cancels(std::uint32_t sequence, std::uint32_t head, std::uint32_t query) const {
  return has_tally(sequence) && (options_.is_key_only || (head + query) % 2 == 0);
}

void Probes::fill(const Head& head, std::uint64_t first_position, std::uint32_t first_column, std::size_t columns,
                  std::span<float> rows) const {
  const bool is_key = head.role == TensorRole::kKey;
  const bool has_runs = is_key && has_tally(head.sequence);
  const bool has_marks = is_key && first_column + columns + 2 > shape_.head_dim;
  const bool carries_tally = (is_key ? shape_.v_is_k : head.role == TensorRole::kValue) && has_tally(head.sequence) &&
                             first_column < tally_width_;
  const RowPool& pool = row_pool();
  const std::uint64_t seed = mix(head.stream);
  for (std::uint64_t position = first_position; !rows.empty(); ++position, rows = rows.subspan(columns)) {
    const bool seen = is_seen(head.sequence, position);
    pool.fill(mix(seed + (has_runs && seen ? kFirstRunRow + run_of(position) : position)), first_column,
              rows.first(columns));
    const RowPart row(first_column, rows.first(columns));
    if (head.role == TensorRole::kQuery) shape_query(head, position, row);
    if (carries_tally && seen) write_tally(head, position, row);
    if (has_marks) mark_key(head, position, row);
  }
}

/// The last column of K tells real keys from stray ones. The one before tells the keys of a run apart, for the queries
/// that do not probe.
void Probes::mark_key(const Head& head, std::uint64_t position, const RowPart& row) const {
  row.set(shape_.head_dim - 1, is_seen(head.sequence, position) ? kKeyMark : 0);
  if (!options_.is_key_only)
    row.set(shape_.head_dim - 2, kKeyMark * *row_pool().signs(mix(mix(head.stream) - position)));
}

/// Every second query probes: its scores are halved, so that no key weighs too little to be missed, and it ignores the
/// columns in which the keys of a run differ. Every fourth also lowers the real keys' scores by the logarithm of their
/// number, so that one stray key, or one of zeros, weighs about as much as all of them. Another fourth raise
/// them to the soft-cap, which does next to nothing to ordinary scores.
void Probes::shape_query(const Head& head, std::uint64_t position, const RowPart& row) const {
  const std::uint64_t rank = head.index + position;
  row.multiply(rank % 2 == 0 ? query_factor_ / 2 : query_factor_);
  if (rank % 4 == 1 && shape_.soft_cap != 0 && shape_.soft_cap <= kMostProbedCap) shift_scores(shape_.soft_cap, row);
  if (rank % 2 != 0) return;
  row.set(shape_.head_dim - 2, 0);
  for (std::uint32_t column = 0; shape_.v_is_k && column < tally_width_; ++column) row.set(column, 0);
  if (rank % 4 != 0) return;
  const auto octaves =
      static_cast<float>(std::bit_width((seen_[head.sequence].second - seen_[head.sequence].first) / 2));
  shift_scores(-octaves * std::numbers::ln2_v<float>, row);
}

/// Adds `amount` to the scores of the real keys.
void Probes::shift_scores(float amount, const RowPart& query) const {
  query.set(shape_.head_dim - 1, from_bf16(bf16_nearest_even(amount / shape_.scale / kKeyMark)));
}

void Probes::write_tally(const Head& head, std::uint64_t position, const RowPart& row) const {
  row.set(0, position == seen_[head.sequence].first ? 1 : 0);
  row.set(1, position + 1 == seen_[head.sequence].second ? 1 : 0);
  const auto write = [&](Columns columns, std::uint64_t group, bool is_second_half) {
    const float* signs = row_pool().signs(mix(mix(~head.stream) + group)) + columns.first;
    const float flip = is_second_half ? -1 : 1;
    for (std::uint32_t i = 0; i < columns.count; ++i) row.set(columns.first + i, flip * signs[i]);
  };
  write(pair_columns(), position / 2, position % 2 != 0);
  write(run_columns(), kFirstRunRow + run_of(position), position / 2 % 2 == 0);
}

}  // namespace attnsim
