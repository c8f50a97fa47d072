#include "kernels/workloads/layer/layer_reference.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "kernels/workloads/attention/check/comparison.h"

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

Array split_heads(Array rows, std::size_t heads) {
  rows.shape = {rows.shape[0], heads, 1, rows.shape[1] / heads};
  return rows;
}

float silu(float value) { return value / (1 + std::exp(-value)); }

double length_of(const Array& array) {
  return std::sqrt(std::inner_product(array.values.begin(), array.values.end(), array.values.begin(), 0.0));
}

/// How many times the relative error of the gate and up projections grows in their gated product. Both are about 1 in
/// size. It is 1.5 or so for a wide MLP, but the few values of a narrow one may all be near zero.
double gating_gain(const Array& gate, const Array& up, const Array& gated) {
  const Array slopes = combined(gate, up, [](float g, float u) {
    const float sigmoid = 1 / (1 + std::exp(-g));
    return std::hypot(u * sigmoid * (1 + g * (1 - sigmoid)), silu(g));
  });
  return length_of(slopes) / length_of(gated);
}

}  // namespace

Check check_layer(const LayerWorkload& layer, const LayerWeights& stored, const LayerValues& run,
                  const LayerTolerances& tolerances) {
  std::string first_failure;
  const auto note = [&](std::string_view stage, std::string_view what, Check check) {
    if (!check.passed && first_failure.empty()) {
      first_failure = fmt::format("first wrong after {}, whose {} are {:.3g}% off; {}", stage, what,
                                  100 * check.rel_error, check.detail);
    }
    return check;
  };
  const auto compare = [&](std::string_view stage, std::string_view what, const Array& output, const Array& reference,
                           double tolerance) {
    return note(stage, what, compare_matrices(output, reference, tolerance));
  };
  using namespace layer_stage;
  const double step = tolerances.projection;

  Array hidden = layer.input.to_array();
  const Array normed = rms_normed(hidden, layer.attention_gains, layer.model.norm_epsilon);
  const Array queries = rotated(layer, reference_product(normed, stored.query));
  compare(kRope, "queries", run.queries, queries, step);
  compare(kAppend, "keys", run.keys, rotated(layer, reference_product(normed, stored.key)), step + tolerances.cache);
  compare(kAppend, "values", run.values, reference_product(normed, stored.value), step + tolerances.cache);

  const Workload work = layer.attention.after_append(run.queries, run.keys, run.values);
  const AttentionReference attended = reference_attention(work, tolerances.attention);
  note(kAttention, "results", compare_attention(work, split_heads(run.attended, work.heads), attended));
  const Array projected = reference_product(run.attended, stored.output);
  compare(kOutput, "results", run.projected, projected, step);
  hidden = combined(std::move(hidden), projected, std::plus<>());

  if (layer.has_mlp) {
    const Array mlp_input = rms_normed(hidden, layer.mlp_gains, layer.model.norm_epsilon);
    const Array gate = reference_product(mlp_input, stored.gate);
    const Array up = reference_product(mlp_input, stored.up);
    const Array gated = combined(gate, up, [](float g, float u) { return silu(g) * u; });
    const Array down = reference_product(gated, stored.down);
    compare(kDown, "results", run.down, down, std::max(2.5, 1 + gating_gain(gate, up, gated)) * step);
    hidden = combined(std::move(hidden), down, std::plus<>());
  }
  Check check = compare(layer.has_mlp ? kMlpResidual : kAttentionResidual, "results", run.output, hidden, 1.5 * step);
  check.passed = first_failure.empty();
  check.detail = first_failure;
  return check;
}

}  // namespace attnsim
