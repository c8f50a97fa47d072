#include "kernels/layer/layer_reference.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "kernels/attention/reference.h"

namespace attnsim {
namespace {

Array rms_normed(Array rows, const Matrix& gains, double epsilon) {
  const Array factors = gains.to_array();
  for (std::size_t index = 0; index < rows.shape[0]; ++index) {
    const std::span<float> row = row_of(rows, index);
    const double squares = std::inner_product(row.begin(), row.end(), row.begin(), 0.0);
    const auto scale = static_cast<float>(1 / std::sqrt(squares / static_cast<double>(row.size()) + epsilon));
    for (std::size_t i = 0; i < row.size(); ++i) row[i] *= scale * factors.values[i];
  }
  return rows;
}

Array rotated(const LayerWorkload& layer, Array rows) {
  const std::uint32_t head_dim = layer.attention.head_dim;
  for (std::uint32_t sequence = 0; sequence < rows.shape[0]; ++sequence) {
    const std::span<float> row = row_of(rows, sequence);
    for (std::uint32_t pair = 0; pair < head_dim / 2; ++pair) {
      const auto cosine = static_cast<float>(std::cos(layer.rope_angle(sequence, pair)));
      const auto sine = static_cast<float>(std::sin(layer.rope_angle(sequence, pair)));
      for (std::size_t i = 2 * pair; i < row.size(); i += head_dim)
        std::tie(row[i], row[i + 1]) =
            std::pair(row[i] * cosine - row[i + 1] * sine, row[i] * sine + row[i + 1] * cosine);
    }
  }
  return rows;
}

template <typename Combine>
Array combined(Array first, const Array& second, Combine combine) {
  std::ranges::transform(first.values, second.values, first.values.begin(), combine);
  return first;
}

std::shared_ptr<const Array> split_heads(Array rows, std::size_t heads) {
  rows.shape = {rows.shape[0], heads, 1, rows.shape[1] / heads};
  return std::make_shared<const Array>(std::move(rows));
}

Array attend_with(Workload work, const Array& queries, const LayerValues& run) {
  work.query = Tensor(0, work.head_dim, split_heads(queries, work.heads));
  work.key = work.key.with_last_rows(split_heads(run.keys, work.kv_heads), work.kv_len);
  work.value = work.value.with_last_rows(split_heads(run.values, work.kv_heads), work.kv_len);
  Array attended = reference_attention(work);
  attended.shape = {work.batch, std::size_t{work.heads} * work.v_head_dim};
  return attended;
}

}  // namespace

Check check_layer(const LayerWorkload& layer, const LayerWeights& stored, const LayerValues& run,
                  const LayerTolerances& tolerances) {
  std::string first_failure;
  const auto compare = [&](std::string_view stage, std::string_view what, const Array& output, const Array& reference,
                           double tolerance) {
    Check check = compare_matrices(output, reference, tolerance);
    if (!check.passed && first_failure.empty()) {
      first_failure = fmt::format("first wrong after {}, whose {} are {:.3g}% off; {}", stage, what,
                                  100 * check.rel_error, check.detail);
    }
    return check;
  };
  using namespace layer_stage;
  const double step = tolerances.projection;

  Array hidden = layer.input.to_array();
  const Array normed = rms_normed(hidden, layer.attention_gains, layer.model.norm_epsilon);
  const Array queries = rotated(layer, reference_product(normed, stored.query));
  compare(kRope, "queries", run.queries, queries, step);
  compare(kAppend, "keys", run.keys, rotated(layer, reference_product(normed, stored.key)), step + tolerances.cache);
  compare(kAppend, "values", run.values, reference_product(normed, stored.value), step + tolerances.cache);

  const Array attended = attend_with(layer.attention, queries, run);
  compare(kAttention, "results", run.attended, attended, step + tolerances.attention);
  const Array projected = reference_product(attended, stored.output);
  compare(kOutput, "results", run.projected, projected, 1.5 * step + tolerances.attention);
  hidden = combined(std::move(hidden), projected, std::plus<>());

  if (layer.has_mlp) {
    const Array mlp_input = rms_normed(hidden, layer.mlp_gains, layer.model.norm_epsilon);
    const Array gated = combined(reference_product(mlp_input, stored.gate), reference_product(mlp_input, stored.up),
                                 [](float gate, float up) { return gate / (1 + std::exp(-gate)) * up; });
    const Array down = reference_product(gated, stored.down);
    compare(kDown, "results", run.down, down, 2.5 * step);
    hidden = combined(std::move(hidden), down, std::plus<>());
  }
  Check check = compare(layer.has_mlp ? kMlpResidual : kAttentionResidual, "results", run.output, hidden, 1.5 * step);
  check.passed = first_failure.empty();
  check.detail = first_failure;
  return check;
}

}  // namespace attnsim
