#include "kernels/attention/reference.h"

#include <Eigen/Core>

#include "kernels/plan/parallel.h"
#include "models/common/arithmetic.h"
#include "models/common/numbers/codec.h"

namespace attnsim {
namespace {

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr std::uint32_t kQueriesAtOnce = 64;

Matrix stored_rows(const Tensor& tensor, DataFormat format, std::uint32_t sequence, std::uint32_t head,
                   std::uint32_t rows) {
  Matrix matrix(rows, tensor.width());
  std::vector<float> row(round_up(tensor.width(), kFaceSide));
  std::vector<std::uint8_t> bytes(stored_bytes(format, row.size()));
  for (std::uint32_t position = 0; position < rows; ++position) {
    tensor.read(sequence, head, position, 0, row);
    encode_values(format, Rounding::kHost, row, bytes.data());
    decode_values(format, bytes.data(), row);
    std::copy_n(row.begin(), tensor.width(), &matrix(position, 0));
  }
  return matrix;
}

void attend(const Workload& work, std::uint32_t sequence, std::uint32_t kv_head, Array& output) {
  const Matrix keys = stored_rows(work.key, work.kv_format, sequence, kv_head, work.kv_len[sequence]);
  const Matrix values = stored_rows(work.value, work.kv_format, sequence, kv_head, work.kv_len[sequence]);
  const std::uint32_t q_len = work.q_len[sequence];
  for (std::uint32_t head = kv_head * work.group(); head < (kv_head + 1) * work.group(); ++head) {
    const Matrix queries =
        stored_rows(work.query, work.q_format, sequence, head, q_len) / std::sqrt(static_cast<float>(work.head_dim));
    Eigen::Map<Matrix> result(
        &output.values[(std::size_t{sequence} * work.heads + head) * output.shape[2] * work.v_head_dim], q_len,
        work.v_head_dim);
    for (std::uint32_t first = 0; first < q_len; first += kQueriesAtOnce) {
      const std::uint32_t count = std::min(kQueriesAtOnce, q_len - first);
      const std::uint32_t begin = work.visible_keys(sequence, first).first;
      const std::uint32_t end = work.visible_keys(sequence, first + count - 1).second;
      Matrix weights = queries.middleRows(first, count) * keys.middleRows(begin, end - begin).transpose();
      for (std::uint32_t row = 0; row < count; ++row) {
        const auto visible = work.visible_keys(sequence, first + row);
        auto seen = weights.row(row).segment(visible.first - begin, visible.second - visible.first).array();
        seen = (seen - seen.maxCoeff()).exp();
        seen /= static_cast<float>(seen.cast<double>().sum());
        weights.row(row).head(visible.first - begin).setZero();
        weights.row(row).tail(end - visible.second).setZero();
      }
      result.middleRows(first, count).noalias() = weights * values.middleRows(begin, end - begin);
    }
  }
}

}  // namespace

Array empty_output(const Workload& work) {
  return {{work.batch, work.heads, work.longest_q(), work.v_head_dim},
          std::vector<float>(std::size_t{work.batch} * work.heads * work.longest_q() * work.v_head_dim)};
}

Array reference_attention(const Workload& work) {
  Array output = empty_output(work);
  for_each_in_parallel(std::size_t{work.batch} * work.kv_heads,
                       [&](std::size_t job) { attend(work, job / work.kv_heads, job % work.kv_heads, output); });
  return output;
}

}  // namespace attnsim
