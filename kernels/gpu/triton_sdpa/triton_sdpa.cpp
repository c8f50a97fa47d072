// ExecuTorch's Triton scaled dot-product attention.
#include <fmt/core.h>

#include "base/error.h"
#include "kernels/gpu/common/attention_buffers.h"
#include "kernels/gpu/common/attention_check.h"
#include "kernels/gpu/common/buffers.h"
#include "kernels/gpu/triton_sdpa/sdpa_kernel.h"
#include "kernels/workloads/attention/mask.h"

namespace attnsim {
namespace {

/// Refuses what the source does, and what its dense tensors cannot express.
Workload sdpa_workload(const GpuPlanContext& context) {
  Workload work =
      gpu_workload(context, {.repeats_kv = true, .mask_shape = Mask::shape_in(context.settings, context.inputs)});
  if (work.heads != work.kv_heads)
    throw InputError(
        fmt::format("triton_sdpa has no grouped queries: heads is {}, but kv_heads {}", work.heads, work.kv_heads));
  if (work.v_head_dim != work.head_dim) throw InputError("triton_sdpa needs the same head_dim for Q, K and V");
  if (std::ranges::min(work.q_len) != work.longest_q() || std::ranges::min(work.kv_len) != work.longest_kv())
    throw InputError("triton_sdpa takes no ragged batch; use a mask");
  if (work.causal && work.longest_q() != work.longest_kv()) {
    throw InputError(fmt::format("triton_sdpa's causal mask needs q_len ({}) to equal kv_len ({})", work.longest_q(),
                                 work.longest_kv()));
  }
  if (work.page_size != 0 || work.window != 0 || work.left_pad != 0)
    throw InputError("triton_sdpa takes no page_size, window or left_pad; set them to 0, and use a mask");
  return work;
}

class MaskContent final : public Content {
 public:
  explicit MaskContent(Mask mask) : mask_(std::move(mask)) {}

  void generate(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    for (std::uint8_t& byte : bytes) byte = mask_.keeps(offset++) ? 1 : 0;
  }

 private:
  Mask mask_;
};

class TritonSdpa final : public GpuPlan {
 public:
  static std::vector<std::string> candidates(const GpuPlanContext& context) {
    std::vector<std::string> choices;
    for (const triton::Config& config : triton::configs_for(sdpa_workload(context), context.settings))
      choices.push_back(config.keys());
    return choices;
  }

  explicit TritonSdpa(const GpuPlanContext& context)
      : work_(sdpa_workload(context)), mask_(Mask::from(context.settings, context.inputs, work_)) {
    const triton::Config config = triton::configs_for(work_, context.settings).front();
    const auto code = triton::Compiled::from(config, work_, mask_.has_value());
    const std::uint64_t units = std::uint64_t{work_.batch} * work_.heads;
    problem_ = {code,
                work_.batch,
                work_.heads,
                work_.longest_q(),
                work_.longest_kv(),
                work_.head_dim,
                work_.causal,
                context.settings.flag("mask_kv_tail")};
    problem_.query = add_tensor("q", work_.query, problem_.q_len);
    problem_.key = add_tensor("k", work_.key, problem_.kv_len);
    problem_.value = add_tensor("v", work_.value, problem_.kv_len);
    problem_.output = program.add({.name = "out", .bytes = units * problem_.q_len * row_bytes(), .written_once = true});
    if (mask_) {
      problem_.mask = program.add({"mask", std::uint64_t{work_.batch} * problem_.q_len * problem_.kv_len,
                                   std::make_shared<MaskContent>(*mask_)});
    }
    program.launches.push_back(sdpa_launch(problem_));

    description = fmt::format("{}{}\n{}; {}, about {} registers", work_.describe(), mask_ ? ", masked" : "",
                              config.keys(), code.uses_wgmma() ? "wgmma" : "mma.sync", code.registers());
    if (code.spilled_registers() != 0) description += fmt::format(" and {} B spilled", 4 * code.spilled_registers());
    if (problem_.phantom_keys() != 0) description += "\nnote: " + fault_text();
    if (code.unaligned_mask)
      description += "\nnote: with a mask, a kv_len that is no multiple of 16 is slow; least so if block_n is head_dim";
    family = code.unaligned_mask ? "triton_unaligned_mask" : "triton_sdpa";
  }

  std::optional<Check> check(gpu::World& world) const override {
    Check result = check_attention(work_, read(world, true), mask_ ? &*mask_ : nullptr);
    if (!result.passed && problem_.phantom_keys() != 0) result.detail = fault_text();
    return result;
  }

  double flops() const override { return work_.flops(); }

  std::optional<Array> output(gpu::World& world) const override { return read(world, false); }

 private:
  std::uint32_t row_bytes() const { return work_.head_dim * bytes_of(gpu::Element::kBf16); }

  gpu::Global add_tensor(const std::string& name, const Tensor& tensor, std::uint32_t length) {
    const auto rows = [&tensor, length, heads = work_.heads](std::uint64_t row, std::uint32_t column,
                                                             std::span<float> values) {
      tensor.read(row / length / heads, row / length % heads, row % length, column, values);
    };
    return program.add(matrix_buffer(name, std::uint64_t{work_.batch} * work_.heads * length, work_.head_dim,
                                     gpu::Element::kBf16, rows));
  }

  Array read(gpu::World& world, bool report) const {
    const auto place = [&](std::int64_t sequence, std::uint32_t head, std::uint32_t token) {
      return problem_.output + ((sequence * work_.heads + head) * problem_.q_len + token) * row_bytes();
    };
    return read_attention(world, work_, place, report);
  }

  std::string fault_text() const {
    return fmt::format(
        "the last block's {} padding keys get a score of 0, not minus infinity, and enter the softmax's "
        "denominator, as on the card; mask_kv_tail=true repairs it",
        problem_.phantom_keys());
  }

  Workload work_;
  std::optional<Mask> mask_;
  triton::Sdpa problem_;
};

}  // namespace

Kernel triton_sdpa_gpu_kernel() {
  const Key repair =
      keys::option("mask_kv_tail", keys::flag(), "false", "Repair the kernel: mask the keys that pad the last block");
  return {"triton_sdpa", "ExecuTorch's Triton attention, with a mask",
          joined({with_default(attention_keys(), "causal", "false"), triton::config_keys(), {repair}}),
          Planner::of<TritonSdpa>()};
}

}  // namespace attnsim
