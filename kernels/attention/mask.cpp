#include "kernels/attention/mask.h"

#include <fmt/core.h>

#include <Eigen/Core>

#include "kernels/attention/reference.h"
#include "models/common/error.h"
#include "models/common/numbers/bfloat.h"
#include "models/common/random.h"
#include "models/common/text.h"

namespace attnsim {
namespace {

/// A column for each position, rounded to bf16.
Eigen::MatrixXf head_columns(const Tensor& tensor, std::uint32_t sequence, std::uint32_t head, std::uint32_t length) {
  Eigen::MatrixXf matrix(tensor.width(), length);
  for (std::uint32_t position = 0; position < length; ++position)
    tensor.read(sequence, head, position, 0, {&matrix(0, position), tensor.width()});
  return matrix.unaryExpr([](float value) { return from_bf16(bf16_nearest_even(value)); });
}

bool is_random(const std::string& mask) { return lowercase(mask) == "random" || parse_flag(mask) == true; }

}  // namespace

bool Mask::is_wanted(const Settings& settings) {
  const std::string mask = settings.text("mask");
  return !mask.empty() && lowercase(mask) != "none" && parse_flag(mask) != false;
}

std::vector<std::size_t> Mask::shape_in(const Settings& settings, Inputs& inputs) {
  const std::string path = settings.text("mask");
  if (!is_wanted(settings) || is_random(path)) return {};
  const NpyView view(inputs.file(path), path);
  return view.shape().size() == 4 && view.size() != 0 ? view.shape() : std::vector<std::size_t>();
}

std::optional<Mask> Mask::from(const Settings& settings, Inputs& inputs, const Workload& work) {
  const std::string path = settings.text("mask");
  if (!is_wanted(settings)) return std::nullopt;
  Mask mask;
  mask.stream_ = mix(~work.seed);
  if (is_random(path)) return mask;

  const NpyView view(inputs.file(path), path);
  const std::vector<std::size_t> wanted = {work.batch, 1, work.longest_q(), work.longest_kv()};
  if (view.shape() != wanted) {
    throw InputError(fmt::format("the mask must be [batch, 1, q_len, kv_len], here {}, but {} has shape {}",
                                 shape_text(wanted), path, shape_text(view.shape())));
  }
  mask.array_ = std::make_shared<Array>(view.to_array());
  if (std::ranges::any_of(mask.array_->values, [](float value) { return value != 0 && value != 1; }))
    throw InputError(
        fmt::format("{} must be a bool mask, 1 to keep a key and 0 to hide it; it is not added to the scores", path));
  return mask;
}

bool Mask::keeps(std::uint64_t index) const {
  return array_ ? array_->values[index] != 0 : (mix(stream_ + index / 32) >> (index % 32 * 2) & 3U) != 0;
}

Array reference_masked_attention(const Workload& work, const Mask& mask) {
  Array output = empty_output(work);
  const std::uint32_t queries = work.longest_q();
  const std::uint32_t length = work.longest_kv();
  for (std::size_t unit = 0; unit < std::size_t{work.batch} * work.heads; ++unit) {
    const std::size_t sequence = unit / work.heads;
    const std::uint32_t head = unit % work.heads;
    const Eigen::MatrixXf q =
        head_columns(work.query, sequence, head, queries) / std::sqrt(static_cast<float>(work.head_dim));
    const Eigen::MatrixXf k = head_columns(work.key, sequence, head / work.group(), length);
    const Eigen::MatrixXf v = head_columns(work.value, sequence, head / work.group(), length);
    for (std::uint32_t query = 0; query < queries; ++query) {
      Eigen::ArrayXf scores = k.transpose() * q.col(query);
      const auto visible = work.visible_keys(sequence, query);
      for (std::uint32_t key = 0; key < length; ++key) {
        if (key < visible.first || key >= visible.second || !mask.keeps((sequence * queries + query) * length + key))
          scores[key] = -INFINITY;
      }
      if (scores.maxCoeff() == -INFINITY) continue;
      const Eigen::VectorXf weights = (scores - scores.maxCoeff()).exp();
      Eigen::Map<Eigen::VectorXf>(&output.values[(unit * queries + query) * work.v_head_dim], work.v_head_dim) =
          v * weights / weights.sum();
    }
  }
  return output;
}

}  // namespace attnsim
