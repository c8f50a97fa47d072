// The host plan of ragged_prefill.
#include <cmath>
#include <complex>

#include "base/error.h"
#include "kernels/gpu/common/attention_buffers.h"
#include "kernels/gpu/common/buffers.h"
#include "kernels/gpu/ragged_prefill/prefill_kernel.h"
#include "kernels/workloads/attention/check/comparison.h"
#include "kernels/workloads/attention/mask.h"
#include "kernels/workloads/model/models.h"

namespace attnsim {
namespace {

using Starts = std::vector<std::int32_t>;

/// Each sequence's first token, and then the total.
Starts starts_of(const std::vector<std::uint32_t>& lengths, std::uint32_t heads) {
  Starts starts = {0};
  for (const std::int64_t length : lengths) {
    if ((starts.back() + length) * heads > INT32_MAX)
      throw InputError("ragged_prefill counts rows in 32 bits, and all sequences' tokens times the heads pass 2^31");
    starts.push_back(static_cast<std::int32_t>(starts.back() + length));
  }
  return starts;
}

gpu::Buffer ragged_buffer(const std::string& name, const Tensor& tensor, const Starts& starts, std::uint32_t heads) {
  const auto rows = [=](std::uint64_t row, std::uint32_t column, std::span<float> values) {
    const auto token = static_cast<std::int32_t>(row / heads);
    const std::uint32_t sequence = std::ranges::upper_bound(starts, token) - starts.begin() - 1;
    tensor.read(sequence, row % heads, token - starts[sequence], column, values);
  };
  return matrix_buffer(name, std::uint64_t{heads} * starts.back(), tensor.width(), gpu::Element::kBf16, rows);
}

/// For the reference. A sequence's `lengths` rows end at its last position.
Tensor with_rotary(const Workload& work, const Tensor& tensor, std::uint32_t heads,
                   const std::vector<std::uint32_t>& lengths, double theta) {
  const std::size_t longest = std::ranges::max(lengths);
  const std::uint32_t dim = work.head_dim;
  Array all = {{work.batch, heads, longest, dim}, std::vector<float>(longest * work.batch * heads * dim)};
  for (std::size_t row = 0; row < all.values.size() / dim; ++row) {
    const std::uint32_t sequence = row / longest / heads;
    const std::span<float> values = std::span(all.values).subspan(row * dim, dim);
    tensor.read(sequence, row / longest % heads, row % longest, 0, values);
    const double position = static_cast<double>(work.kv_len[sequence] + row % longest) - lengths[sequence];
    for (std::uint32_t i = 0; i < dim / 2; ++i) {
      const auto turned = std::complex<double>(values[i], values[i + dim / 2]) *
                          std::polar(1.0, position / std::pow(theta, 2.0 * i / dim));
      values[i] = static_cast<float>(turned.real());
      values[i + dim / 2] = static_cast<float>(turned.imag());
    }
  }
  return Tensor(0, dim, std::make_shared<const Array>(std::move(all)));
}

/// Rotation gives the keys of a run different scores, so it takes plain tensors.
Workload ragged_workload(const GpuPlanContext& context) {
  WorkloadDefaults defaults;
  if (context.settings.flag("rotary")) defaults.probes.reset();
  return gpu_workload(context, defaults);
}

class RaggedPrefill final : public GpuPlan {
 public:
  explicit RaggedPrefill(const GpuPlanContext& context) : work_(ragged_workload(context)) {
    if (Mask::is_wanted(context.settings) || work_.window != 0 || work_.left_pad != 0 || work_.page_size != 0)
      throw InputError("ragged_prefill has no mask, window, left_pad or page_size; fa3_paged has the last three");
    if (work_.v_head_dim != work_.head_dim) throw InputError("ragged_prefill needs v_head_dim to equal head_dim");
    problem_ = {attention_shape(work_), ragged::Schedule::from(context.settings, work_.head_dim),
                model_named(context.settings.text("model"), context.inputs).rope_theta()};
    query_starts_ = starts_of(work_.q_len, work_.heads);
    const Starts key_starts = starts_of(work_.kv_len, work_.kv_heads);
    Starts both = query_starts_;
    both.insert(both.end(), key_starts.begin(), key_starts.end());

    const std::uint64_t rows = std::uint64_t{work_.heads} * query_starts_.back();
    gpu::Attention& attention = problem_.attention;
    attention.query = program.add(ragged_buffer("q", work_.query, query_starts_, work_.heads));
    attention.key = program.add(ragged_buffer("k", work_.key, key_starts, work_.kv_heads));
    attention.value = program.add(ragged_buffer("v", work_.value, key_starts, work_.kv_heads));
    attention.output = program.add({.name = "out", .bytes = 2 * rows * work_.head_dim, .written_once = true});
    problem_.log_sums = program.add({.name = "log_sums", .bytes = 4 * rows, .written_once = true});
    problem_.starts = program.add(table_buffer("starts", both, work_.batch + 1));
    program.launches.push_back(prefill_launch(problem_));
    if (!problem_.schedule.rotary) family = "ragged_prefill";
    description = work_.describe() + "\n" + problem_.schedule.describe();
  }

  std::optional<Check> check(gpu::World& world) const override {
    Workload turned = work_;
    if (problem_.schedule.rotary) {
      turned.query = with_rotary(work_, work_.query, work_.heads, work_.q_len, problem_.rope_theta);
      turned.key = with_rotary(work_, work_.key, work_.kv_heads, work_.kv_len, problem_.rope_theta);
    }
    const Precision precision = {.rounds_operands = problem_.schedule.rotary};
    return compare_attention(work_, read_output(world, true), reference_attention(turned, precision));
  }

  double flops() const override { return work_.flops(); }

  std::optional<Array> output(gpu::World& world) const override { return read_output(world, false); }

 private:
  Array read_output(gpu::World& world, bool report) const {
    const auto place = [this](std::uint32_t sequence, std::uint32_t head, std::int64_t token) {
      return problem_.attention.output + ((query_starts_[sequence] + token) * work_.heads + head) * 2 * work_.head_dim;
    };
    return read_attention(world, work_, place, report);
  }

  Workload work_;
  ragged::Problem problem_;
  Starts query_starts_;
};

}  // namespace

Kernel ragged_prefill_gpu_kernel() {
  return {"ragged_prefill", "TVM's prefill attention over ragged sequences, on CUDA cores",
          joined({attention_keys(), ragged::schedule_keys()}), Planner::of<RaggedPrefill>()};
}

}  // namespace attnsim
