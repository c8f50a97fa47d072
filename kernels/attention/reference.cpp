#include "kernels/attention/reference.h"

#include <Eigen/Core>

#include "kernels/attention/few_row_products.h"
#include "kernels/plan/parallel.h"
#include "models/common/arithmetic.h"
#include "models/common/numbers/codec.h"

namespace attnsim {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr std::uint32_t kQueriesAtOnce = 64;
/// With up to this many queries, each goes through a piece of the cache that fits the host's own.
constexpr std::uint32_t kFewQueries = 8;
constexpr std::uint32_t kKeysInAPiece = 32;

/// One head of a tensor, with the values that its format keeps.
struct StoredHead {
  const Tensor& tensor;
  DataFormat format;
  std::uint32_t sequence;
  std::uint32_t head;

  void read(std::uint32_t first, std::uint32_t rows, Matrix& matrix) const {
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

  Matrix rows(std::uint32_t count) const {
    Matrix matrix;
    read(0, count, matrix);
    return matrix;
  }
};

using Part = Eigen::Block<Matrix>;

template <typename Rows>
auto rows_of(Rows& matrix) {
  return RowsOf<std::remove_pointer_t<decltype(matrix.data())>>{matrix.data(), static_cast<std::size_t>(matrix.rows()),
                                                                static_cast<std::size_t>(matrix.cols()),
                                                                static_cast<std::size_t>(matrix.outerStride())};
}

bool has_whole_steps(const Matrix& piece) { return piece.rows() % kFewRowStep == 0 && piece.cols() % kFewRowStep == 0; }

void score(const Matrix& queries, const Matrix& keys, Part scores) {
  if (has_whole_steps(keys)) return multiply_by_transpose(rows_of(queries), rows_of(keys), rows_of(scores));
  for (Eigen::Index row = 0; row < queries.rows(); ++row)
    scores.row(row).noalias() = queries.row(row) * keys.transpose();
}

void add_weighted(const Part& weights, const Matrix& values, Matrix& results) {
  if (has_whole_steps(values)) return multiply_and_add(rows_of(weights), rows_of(values), rows_of(results));
  for (Eigen::Index row = 0; row < weights.rows(); ++row) results.row(row).noalias() += weights.row(row) * values;
}

/// The queries that share one KV head.
class HeadGroup {
 public:
  HeadGroup(const Workload& work, std::uint32_t sequence, std::uint32_t kv_head, Array& output)
      : work_(work),
        sequence_(sequence),
        first_head_(kv_head * work.group()),
        q_len_(work.q_len[sequence]),
        keys_{work.key, work.kv_format, sequence, kv_head},
        values_{work.value, work.kv_format, sequence, kv_head},
        output_(output) {}

  void attend() { work_.group() * q_len_ <= kFewQueries ? attend_piece_by_piece() : attend_head_by_head(); }

 private:
  Matrix queries_of(std::uint32_t member) const {
    return StoredHead{work_.query, work_.q_format, sequence_, first_head_ + member}.rows(q_len_) /
           std::sqrt(static_cast<float>(work_.head_dim));
  }

  Eigen::Map<Matrix> result_of(std::uint32_t member) {
    const std::size_t head = std::size_t{sequence_} * work_.heads + first_head_ + member;
    return {&output_.values[head * output_.shape[2] * work_.v_head_dim], q_len_, work_.v_head_dim};
  }

  /// Turns a query's scores for the keys from `begin` on into weights.
  void weigh(std::uint32_t query, std::uint32_t begin, Eigen::Ref<Eigen::RowVectorXf> scores) const {
    const auto visible = work_.visible_keys(sequence_, query);
    auto seen = scores.segment(visible.first - begin, visible.second - visible.first).array();
    seen = (seen - seen.maxCoeff()).exp();
    seen /= static_cast<float>(seen.cast<double>().sum());
    scores.head(visible.first - begin).setZero();
    scores.tail(begin + scores.size() - visible.second).setZero();
  }

  void attend_head_by_head() {
    const Matrix keys = keys_.rows(work_.kv_len[sequence_]);
    const Matrix values = values_.rows(work_.kv_len[sequence_]);
    for (std::uint32_t member = 0; member < work_.group(); ++member) {
      const Matrix queries = queries_of(member);
      for (std::uint32_t first = 0; first < q_len_; first += kQueriesAtOnce) {
        const std::uint32_t count = std::min(kQueriesAtOnce, q_len_ - first);
        const std::uint32_t begin = work_.visible_keys(sequence_, first).first;
        const std::uint32_t end = work_.visible_keys(sequence_, first + count - 1).second;
        Matrix weights = queries.middleRows(first, count) * keys.middleRows(begin, end - begin).transpose();
        for (std::uint32_t row = 0; row < count; ++row) weigh(first + row, begin, weights.row(row));
        result_of(member).middleRows(first, count).noalias() = weights * values.middleRows(begin, end - begin);
      }
    }
  }

  void attend_piece_by_piece() {
    if (q_len_ == 0) return;
    Matrix queries(work_.group() * q_len_, work_.head_dim);
    for (std::uint32_t member = 0; member < work_.group(); ++member)
      queries.middleRows(member * q_len_, q_len_) = queries_of(member);
    const std::uint32_t begin = work_.visible_keys(sequence_, 0).first;
    Matrix weights(queries.rows(), work_.visible_keys(sequence_, q_len_ - 1).second - begin);
    Matrix results = Matrix::Zero(queries.rows(), work_.v_head_dim);
    const auto for_each_piece = [&](const StoredHead& cache, auto action) {
      Matrix piece;
      for (std::uint32_t key = 0; key < weights.cols(); key += kKeysInAPiece) {
        cache.read(begin + key, std::min<std::uint32_t>(kKeysInAPiece, weights.cols() - key), piece);
        action(piece, weights.middleCols(key, piece.rows()));
      }
    };
    for_each_piece(keys_, [&](const Matrix& keys, const Part& scores) { score(queries, keys, scores); });
    for (std::uint32_t row = 0; row < weights.rows(); ++row) weigh(row % q_len_, begin, weights.row(row));
    for_each_piece(values_, [&](const Matrix& values, const Part& part) { add_weighted(part, values, results); });
    for (std::uint32_t member = 0; member < work_.group(); ++member)
      result_of(member) = results.middleRows(member * q_len_, q_len_);
  }

  const Workload& work_;
  std::uint32_t sequence_;
  std::uint32_t first_head_;
  std::uint32_t q_len_;
  StoredHead keys_;
  StoredHead values_;
  Array& output_;
};

}  // namespace

Array empty_output(const Workload& work) {
  return {{work.batch, work.heads, work.longest_q(), work.v_head_dim},
          std::vector<float>(std::size_t{work.batch} * work.heads * work.longest_q() * work.v_head_dim)};
}

Array reference_attention(const Workload& work) {
  Array output = empty_output(work);
  for_each_in_parallel(std::size_t{work.batch} * work.kv_heads, [&](std::size_t job) {
    HeadGroup(work, job / work.kv_heads, job % work.kv_heads, output).attend();
  });
  return output;
}

}  // namespace attnsim
