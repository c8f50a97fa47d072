#include "kernels/workloads/attention/reference.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/arithmetic.h"
#include "base/process/parallel.h"
#include "kernels/workloads/attention/check/rounding.h"
#include "models/common/numbers/codec.h"

namespace attnsim {
namespace {

constexpr std::uint32_t kRowsAtOnce = 64;
constexpr std::uint32_t kKeysAtOnce = 32;
constexpr std::uint32_t kSampledKeys = 64;

void round_to_bf16(RowMatrix& matrix, float factor) {
  if (factor != 0) matrix = (matrix * factor).cast<Eigen::bfloat16>().cast<float>() / factor;
}

/// Eigen first repacks both sides of a matrix product, which does not pay for the few rows of a decode step.
void add_product(const auto& left, const auto& right, auto&& sum) {
  constexpr Eigen::Index kFewRows = 8;
  if (left.rows() > kFewRows) {
    sum.noalias() += left * right;
  } else {
    for (Eigen::Index row = 0; row < left.rows(); ++row) sum.row(row).noalias() += left.row(row) * right;
  }
}

/// One head of a tensor, with the values that its format keeps.
struct StoredHead {
  const Tensor& tensor;
  DataFormat format;
  std::uint32_t sequence;
  std::uint32_t head;

  void read(std::uint32_t first, std::uint32_t rows, RowMatrix& matrix) const {
    matrix.resize(rows, tensor.width());
    tensor.read_rows(sequence, head, first, {matrix.data(), static_cast<std::size_t>(matrix.size())});
    if (format == DataFormat::kBf16 && tensor.is_random(sequence, first, rows)) return;
    std::vector<float> row(round_up(tensor.width(), kFaceSide));
    std::vector<std::uint8_t> bytes(stored_bytes(format, row.size()));
    for (std::uint32_t index = 0; index < rows; ++index) {
      std::fill(std::copy_n(&matrix(index, 0), tensor.width(), row.begin()), row.end(), 0.0F);
      encode_values(format, Rounding::kHost, row, bytes.data());
      decode_values(format, bytes.data(), row);
      std::copy_n(row.begin(), tensor.width(), &matrix(index, 0));
    }
  }

  /// Rows that are spread evenly from `begin` to `end`.
  RowMatrix sample(std::uint32_t begin, std::uint32_t end) const {
    RowMatrix rows(std::min(kSampledKeys, end - begin), tensor.width());
    RowMatrix one;
    for (Eigen::Index index = 0; index < rows.rows(); ++index) {
      read(begin + index * (end - begin) / rows.rows(), 1, one);
      rows.row(index) = one;
    }
    return rows;
  }
};

/// One head's keys or values, a piece at a time. They are kept whole only if they are wanted more than once.
class CachePieces {
 public:
  CachePieces(const StoredHead& head, std::uint32_t length, bool is_kept) : head_(head), is_kept_(is_kept) {
    if (is_kept) head_.read(0, length, rows_);
  }

  /// Calls `action(offset from begin, piece)`.
  template <typename Action>
  void for_each(std::uint32_t begin, std::uint32_t end, Action action) {
    if (is_kept_) return action(0, rows_.middleRows(begin, end - begin));
    for (std::uint32_t first = begin; first < end; first += kKeysAtOnce) {
      head_.read(first, std::min(kKeysAtOnce, end - first), rows_);
      action(first - begin, rows_.middleRows(0, rows_.rows()));
    }
  }

 private:
  StoredHead head_;
  bool is_kept_;
  RowMatrix rows_;
};

/// The queries that share one KV head. Its rows count the heads of the first query, then those of the next.
class HeadGroup {
 public:
  HeadGroup(const Workload& work, const Mask* mask, const ExtraRounding& extra, std::uint32_t sequence,
            std::uint32_t kv_head, AttentionReference& reference)
      : work_(work), mask_(mask), extra_(extra), sequence_(sequence), kv_head_(kv_head), reference_(reference) {}

  void attend(const Precision& precision) {
    const std::uint64_t rows = std::uint64_t{work_.group()} * work_.q_len[sequence_];
    const std::uint32_t begin = visible_keys(0).first;
    const std::uint32_t end = work_.kv_len[sequence_];
    const StoredHead stored_keys = {work_.key, work_.kv_format, sequence_, kv_head_};
    const StoredHead stored_values = {work_.value, work_.kv_format, sequence_, kv_head_};
    const RoundingModel model(precision, work_.soft_cap, stored_keys.sample(begin, end),
                              stored_values.sample(begin, end));
    CachePieces keys(stored_keys, end, rows > kRowsAtOnce);
    CachePieces values(stored_values, end, rows > kRowsAtOnce);
    for (std::uint64_t first = 0; first < rows; first += kRowsAtOnce)
      attend_rows(first, std::min<std::uint64_t>(kRowsAtOnce, rows - first), keys, values, model);
  }

 private:
  std::uint32_t head_of(std::uint64_t row) const { return kv_head_ * work_.group() + row % work_.group(); }
  std::uint32_t query_of(std::uint64_t row) const { return row / work_.group(); }
  std::pair<std::uint32_t, std::uint32_t> visible_keys(std::uint64_t row) const {
    return work_.visible_keys(sequence_, query_of(row));
  }

  RowMatrix scaled_queries(std::uint64_t first, std::uint32_t count) const {
    RowMatrix queries(count, work_.head_dim);
    RowMatrix one;
    for (std::uint32_t i = 0; i < count; ++i) {
      StoredHead{work_.query, work_.q_format, sequence_, head_of(first + i)}.read(query_of(first + i), 1, one);
      queries.row(i) = one * work_.scale();
    }
    round_to_bf16(queries, extra_.query_factor);
    return queries;
  }

  /// The softmax of a row's scores for the keys that it sees.
  RowArray weights_of(std::uint64_t row, RowArray scores) const {
    if (mask_ != nullptr) {
      const std::uint64_t mask_row = std::uint64_t{sequence_} * work_.longest_q() + query_of(row);
      const std::uint64_t first = mask_row * work_.longest_kv() + visible_keys(row).first;
      for (Eigen::Index key = 0; key < scores.size(); ++key) {
        if (!mask_->keeps(first + key)) scores[key] = -INFINITY;
      }
      if (scores.maxCoeff() == -INFINITY) return RowArray::Zero(scores.size());
    }
    scores = (scores - scores.maxCoeff()).exp();
    return scores / static_cast<float>(scores.cast<double>().sum());
  }

  /// `weights` are the softmax of `scores`, so the heaviest key's gives the sum of all the exponentials.
  std::optional<RoundingModel::Sink> sink_of(std::uint64_t row, const Eigen::Ref<const RowArray>& scores,
                                             const Eigen::Ref<const RowArray>& weights) const {
    if (work_.sinks.empty()) return std::nullopt;
    const float logit = work_.sinks[head_of(row)];
    Eigen::Index heaviest = 0;
    const float weight = weights.maxCoeff(&heaviest);
    return RoundingModel::Sink{logit, 1 / (1 + weight * std::exp(logit - scores[heaviest]))};
  }

  void attend_rows(std::uint64_t first, std::uint32_t count, CachePieces& keys, CachePieces& values,
                   const RoundingModel& model) {
    const std::uint32_t begin = visible_keys(first).first;
    const std::uint32_t end = visible_keys(first + count - 1).second;
    const auto seen_by = [&](std::uint32_t i, auto&& all) {
      const auto visible = visible_keys(first + i);
      return all.segment(visible.first - begin, visible.second - visible.first);
    };

    const RowMatrix queries = scaled_queries(first, count);
    RowMatrix uncapped = RowMatrix::Zero(count, end - begin);
    keys.for_each(begin, end, [&](std::uint32_t offset, const auto& piece) {
      add_product(queries, piece.transpose(), uncapped.middleCols(offset, piece.rows()));
    });
    if (extra_.of_products) round_to_bf16(uncapped, 1 / work_.scale());
    round_to_bf16(uncapped, extra_.score_factor);
    RowMatrix capped;
    if (work_.soft_cap != 0) capped = (uncapped.array() / work_.soft_cap).tanh() * work_.soft_cap;
    const RowMatrix& scores = work_.soft_cap != 0 ? capped : uncapped;
    RowMatrix weights = RowMatrix::Zero(count, end - begin);
    for (std::uint32_t i = 0; i < count; ++i)
      seen_by(i, weights.row(i)) = weights_of(first + i, seen_by(i, scores.row(i)));
    RowMatrix results = RowMatrix::Zero(count, work_.v_head_dim);
    RowArray value_squares(end - begin);
    values.for_each(begin, end, [&](std::uint32_t offset, const auto& piece) {
      add_product(weights.middleCols(offset, piece.rows()), piece, results);
      value_squares.segment(offset, piece.rows()) = model.squares_of(piece);
    });

    for (std::uint32_t i = 0; i < count; ++i) {
      const std::size_t head = std::size_t{sequence_} * work_.heads + head_of(first + i);
      const std::size_t place = head * reference_.output.shape[2] + query_of(first + i);
      const auto sink = sink_of(first + i, seen_by(i, scores.row(i)).array(), seen_by(i, weights.row(i)).array());
      reference_.rounding[place] =
          model.of({queries.row(i).array(), seen_by(i, uncapped.row(i)).array(), seen_by(i, scores.row(i)).array(),
                    seen_by(i, weights.row(i)).array(), seen_by(i, value_squares), results.row(i).array(), sink});
      if (sink) results.row(i) *= sink->keys_share;
      std::copy_n(&results(i, 0), work_.v_head_dim, &reference_.output.values[place * work_.v_head_dim]);
    }
  }

  const Workload& work_;
  const Mask* mask_;
  ExtraRounding extra_;
  std::uint32_t sequence_;
  std::uint32_t kv_head_;
  AttentionReference& reference_;
};

}  // namespace

Array empty_output(const Workload& work) {
  return {{work.batch, work.heads, work.longest_q(), work.v_head_dim},
          std::vector<float>(std::size_t{work.batch} * work.heads * work.longest_q() * work.v_head_dim)};
}

AttentionReference reference_attention(const Workload& work, const Precision& precision, const Mask* mask,
                                       const ExtraRounding& extra) {
  AttentionReference reference = {.output = empty_output(work), .is_masked = mask != nullptr};
  reference.rounding.resize(reference.output.values.size() / work.v_head_dim);
  for_each_in_parallel(std::size_t{work.batch} * work.kv_heads, [&](std::size_t job) {
    HeadGroup(work, mask, extra, job / work.kv_heads, job % work.kv_heads, reference).attend(precision);
  });
  return reference;
}

}  // namespace attnsim
