#include "kernels/attention/probes.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "models/common/numbers/bfloat.h"
#include "models/common/random.h"

namespace attnsim {
namespace {

/// In a shorter sequence every key shows by itself, and runs would leave too few different scores.
constexpr std::uint32_t kLeastKeys = 32;
/// Runs take their random rows from far beyond any position.
constexpr std::uint64_t kFirstRunRow = std::uint64_t{1} << 34;
/// The size of what is written into K. Every format and fidelity holds it exactly.
constexpr float kKeyMark = 2;

/// Run r is the keys from 4r - 2 to 4r + 1.
std::uint64_t run_of(std::uint64_t position) { return (position + 2) / 4; }

float sign_of(std::uint64_t bit) { return (bit & 1U) != 0 ? -1 : 1; }

std::uint32_t tally_width_for(std::uint32_t v_head_dim) {
  if (v_head_dim >= 32) return 16;
  return v_head_dim >= 8 ? 4 : 0;
}

}  // namespace

/// The part of a row that is being read. Writes to its other columns are dropped.
class Probes::RowPart {
 public:
  RowPart(std::uint32_t first_column, std::span<float> values) : first_column_(first_column), values_(values) {}

  bool starts_before(std::uint32_t column) const { return first_column_ < column; }
  bool holds(std::uint32_t column) const { return column - first_column_ < values_.size(); }
  void set(std::uint32_t column, float value) const {
    if (holds(column)) values_[column - first_column_] = value;
  }
  void halve() const {
    for (float& value : values_) value /= 2;
  }

 private:
  std::uint32_t first_column_;
  std::span<float> values_;
};

Probes::Probes(std::uint32_t head_dim, std::uint32_t v_head_dim, std::vector<KeyRange> seen, Options options)
    : head_dim_(head_dim), tally_width_(tally_width_for(v_head_dim)), seen_(std::move(seen)), options_(options) {}

bool Probes::is_seen(std::uint32_t sequence, std::uint64_t position) const {
  return position >= seen_[sequence].first && position < seen_[sequence].second;
}

bool Probes::has_tally(std::uint32_t sequence) const {
  return tally_width_ != 0 && seen_[sequence].second >= seen_[sequence].first + kLeastKeys;
}

bool Probes::cancels(std::uint32_t sequence, std::uint32_t head, std::uint32_t query) const {
  return has_tally(sequence) && (options_.is_key_only || (head + query) % 2 == 0);
}

std::uint64_t Probes::source_row(TensorRole role, std::uint32_t sequence, std::uint64_t position) const {
  const bool is_in_run = role == TensorRole::kKey && has_tally(sequence) && is_seen(sequence, position);
  return is_in_run ? kFirstRunRow + run_of(position) : position;
}

bool Probes::leaves_alone(TensorRole role, std::uint32_t first_column) const {
  return role == TensorRole::kValue && first_column >= tally_width_;
}

void Probes::apply(TensorRole role, std::uint64_t stream, std::uint32_t sequence, std::uint32_t head,
                   std::uint64_t position, std::uint32_t first_column, std::span<float> values) const {
  const RowPart row(first_column, values);
  if (role == TensorRole::kQuery) return shape_query(sequence, head + position, row);
  if (role == TensorRole::kValue || options_.values_are_keys) write_tally(stream, sequence, position, row);
  if (role == TensorRole::kValue) return;
  // The last column of K tells real keys from stray ones. The one before tells the keys of a run apart, for the
  // queries that do not probe.
  row.set(head_dim_ - 1, is_seen(sequence, position) ? kKeyMark : 0);
  if (!options_.is_key_only && row.holds(head_dim_ - 2))
    row.set(head_dim_ - 2, kKeyMark * sign_of(mix(mix(~stream) + position)));
}

/// Every second query probes: its scores are halved, so that no key weighs too little to be missed, and it ignores the
/// columns in which the keys of a run differ. Every fourth also lowers the real keys' scores by the logarithm of their
/// number, so that one stray key, or one of zeros, weighs about as much as all of them.
void Probes::shape_query(std::uint32_t sequence, std::uint64_t rank, const RowPart& row) const {
  if (rank % 2 != 0) return;
  row.halve();
  row.set(head_dim_ - 2, 0);
  for (std::uint32_t column = 0; options_.values_are_keys && column < tally_width_; ++column) row.set(column, 0);
  if (rank % 4 != 0) return;
  const auto octaves = static_cast<float>(std::bit_width((seen_[sequence].second - seen_[sequence].first) / 2));
  const float lowering = octaves * std::numbers::ln2_v<float> * std::sqrt(static_cast<float>(head_dim_));
  row.set(head_dim_ - 1, from_bf16(bf16_nearest_even(-lowering / kKeyMark)));
}

void Probes::write_tally(std::uint64_t stream, std::uint32_t sequence, std::uint64_t position,
                         const RowPart& row) const {
  if (!row.starts_before(tally_width_) || !has_tally(sequence) || !is_seen(sequence, position)) return;
  row.set(0, position == seen_[sequence].first ? 1 : 0);
  row.set(1, position + 1 == seen_[sequence].second ? 1 : 0);
  const std::uint64_t signs = mix(mix(stream + 1) + run_of(position));
  const std::uint64_t half = position / 2 % 2;
  const std::uint64_t pair_signs = signs >> (16 + 16 * half);
  const Columns pairs = pair_columns();
  const Columns runs = run_columns();
  for (std::uint32_t i = 0; i < pairs.count; ++i) {
    row.set(pairs.first + i, sign_of((pair_signs >> i) ^ position));
    row.set(runs.first + i, sign_of((signs >> i) ^ half));
  }
}

}  // namespace attnsim
