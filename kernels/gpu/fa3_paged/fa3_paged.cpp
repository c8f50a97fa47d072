// FlashAttention-3's forward pass on a paged or contiguous cache.
#include <fmt/core.h>

#include "base/error.h"
#include "kernels/gpu/common/attention_buffers.h"
#include "kernels/gpu/common/attention_check.h"
#include "kernels/gpu/common/buffers.h"
#include "kernels/gpu/fa3_paged/fa3_work.h"
#include "kernels/workloads/attention/cache_size.h"
#include "kernels/workloads/attention/mask.h"

namespace attnsim {
namespace {

class Fa3Paged final : public GpuPlan {
 public:
  explicit Fa3Paged(const GpuPlanContext& context)
      : work_(gpu_workload(context, {.features = all_attention_features()})) {
    Settings& settings = context.settings;
    if (Mask::is_wanted(settings)) throw InputError("FA3 takes no mask; use causal, window or kernel=triton_sdpa");
    StaleSlots stale = StaleSlots::from(settings);
    stale.trailing = settings.integer_at_most("append", std::ranges::min(work_.kv_len) - work_.left_pad);
    work_.check_appending(std::vector(work_.batch, stale.trailing));
    const gpu::Attention shape = attention_shape(work_);
    fa3::require_own_sizes(shape);
    fa3::Problem problem;
    problem.config = fa3::Config::choose(shape, settings, context.chip.sms, stale.trailing);
    problem.attention = attention_ = place_attention(program, work_, stale);
    if (stale.trailing != 0) {
      problem.new_key = add_new_tokens("new_k", work_.key, stale.trailing);
      if (!work_.v_is_k) problem.new_value = add_new_tokens("new_v", work_.value, stale.trailing);
    }
    memory = memory_of_cache(work_, context.chip.dram.bytes);
    description = work_.describe() +
                  (stale.trailing == 0 ? "" : fmt::format(", the last {} appended", stale.trailing)) + "\n" +
                  problem.config.describe();
    const bool has_measured_dims =
        !work_.v_is_k && work_.head_dim == work_.v_head_dim && (work_.head_dim == 64 || work_.head_dim == 128);
    if (work_.is_uniform() && has_measured_dims && stale.trailing == 0 && !problem.config.varlen) family = "fa3_paged";
    add_launches(program, problem, context.chip.sms);
  }

  std::optional<Check> check(gpu::World& world) const override {
    const Array result = read_attention(world, work_, output_place(attention_), true);
    return check_attention(work_, result);
  }

  double flops() const override { return work_.flops(); }

  std::optional<Array> output(gpu::World& world) const override {
    return read_attention(world, work_, output_place(attention_), false);
  }

 private:
  gpu::Global add_new_tokens(const std::string& name, const Tensor& tensor, std::uint32_t tokens) {
    const auto rows = [this, &tensor, tokens](std::uint64_t row, std::uint32_t column, std::span<float> values) {
      const std::uint64_t token = row / work_.kv_heads;
      const std::uint32_t sequence = token / tokens;
      tensor.read(sequence, row % work_.kv_heads, work_.kv_len[sequence] - tokens + token % tokens, column, values);
    };
    return program.add(matrix_buffer(name, std::uint64_t{work_.batch} * tokens * work_.kv_heads, tensor.width(),
                                     attention_.element, rows));
  }

  Workload work_;
  gpu::Attention attention_;
};

}  // namespace

Kernel fa3_paged_gpu_kernel() {
  const Key append = keys::option("append", keys::integer(0, INT32_MAX), "0",
                                  "So many of the last keys and values are new: the kernel puts them into the cache");
  return {.name = "fa3_paged",
          .summary = "FlashAttention-3 on a paged or contiguous cache",
          .keys = joined({gpu_attention_keys(), fa3::config_keys(), {append}}),
          .planner = Planner::of<Fa3Paged>(),
          .is_default = true};
}

}  // namespace attnsim
