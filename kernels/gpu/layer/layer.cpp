// The host plan of layer on a GPU: a launch or two for each stage, with the activations in global memory between them.
#include <fmt/core.h>

#include "base/error.h"
#include "kernels/gpu/common/attention_buffers.h"
#include "kernels/gpu/elementwise/row_kernels.h"
#include "kernels/gpu/fa3_paged/fa3_work.h"
#include "kernels/gpu/gemm/product.h"
#include "kernels/gpu/layer/cache_append.h"
#include "kernels/workloads/attention/mask.h"
#include "kernels/workloads/layer/layer_reference.h"

namespace attnsim {
namespace {

using namespace layer_stage;

Matrix side_by_side(const std::vector<Matrix>& parts) {
  Matrix whole = {parts.front().rows, 0, [parts](std::uint32_t row, std::uint32_t column, std::span<float> values) {
                    for (const Matrix& part : parts) {
                      const std::uint32_t skipped = std::min(column, part.columns);
                      const std::size_t count = std::min<std::size_t>(values.size(), part.columns - skipped);
                      if (count > 0) part.read(row, column, values.first(count));
                      values = values.subspan(count);
                      column -= skipped;
                    }
                    std::ranges::fill(values, 0.0F);
                  }};
  for (const Matrix& part : parts) whole.columns += part.columns;
  return whole;
}

class GpuLayer final : public GpuPlan {
 public:
  explicit GpuLayer(const GpuPlanContext& context)
      : layer_(LayerWorkload::from(context.settings, context.inputs)),
        format_(gemm::WeightFormat::of(layer_.storage, context.settings)),
        stored_(layer_.weights) {
    if (Mask::is_wanted(context.settings)) throw InputError("the layer's attention takes no mask; use window");
    gpu_workload(context);  // Refuses what no GPU kernel takes.
    if (layer_.model.hidden_size % 8 != 0 || (layer_.has_mlp && layer_.model.mlp_size % 8 != 0))
      throw InputError("TMA needs rows of whole 16 bytes, so hidden_size and mlp_size must be multiples of 8");
    if (format_.is_fp8()) throw NotModelled("a layer with fp8 weights is not modelled");
    layer_.storage.prepacked = format_.prepacked;
    throughput = layer_.throughput();
    description = layer_.describe();
    add_attention_half(context);
    if (layer_.has_mlp) add_mlp(context.chip);
  }

  std::optional<Check> check(gpu::World& world) const override {
    const LayerValues run = {.queries = read_matrix(world, queries_, true),
                             .keys = read_appended(world, attention_, attention_.key, attention_.head_dim),
                             .values = read_appended(world, attention_, attention_.value, attention_.v_head_dim),
                             .attended = read_matrix(world, attended_, true),
                             .projected = read_matrix(world, projected_, true),
                             .down = read_matrix(world, down_, true),
                             .output = read_matrix(world, hidden_, true)};
    return check_layer(layer_, stored_, run, {.projection = format_.tolerance()});
  }

  double flops() const override { return layer_.flops(); }

  std::optional<Array> output(gpu::World& world) const override { return read_matrix(world, hidden_, false); }

 private:
  void add_attention_half(const GpuPlanContext& context) {
    const Workload& work = layer_.attention;
    hidden_ = place_matrix(program, "input", layer_.input);
    const DeviceMatrix qkv = project(kQkv, norm(kAttentionNorm, layer_.attention_gains),
                                     {&stored_.query, &stored_.key, &stored_.value}, context.chip);
    queries_ = activations("q", stored_.query.columns);
    const DeviceMatrix keys = activations("new_k", stored_.key.columns);
    const Matrix table = rowwise::rope_table(work.batch, work.head_dim,
                                             [this](auto row, auto pair) { return layer_.rope_angle(row, pair); });
    program.launches.push_back(
        rowwise::rope_launch(kRope, qkv, place_matrix(program, "rope_table", table), {queries_, keys}));
    attend(context, keys, qkv.column_range(queries_.columns + keys.columns, stored_.value.columns));
    projected_ = project(kOutput, attended_, {&stored_.output}, context.chip);
    add_to_hidden(kAttentionResidual, projected_);
  }

  void attend(const GpuPlanContext& context, const DeviceMatrix& keys, const DeviceMatrix& values) {
    const Workload& work = layer_.attention;
    attention_ = attention_shape(work);
    const fa3::Config config = fa3::Config::choose(attention_, context.settings, context.chip.sms, 0);
    place_caches(program, work, {StaleSlots::from(context.settings).nan, 1}, attention_);
    attended_ = activations(kAttention, work.heads * work.v_head_dim);
    attention_.query = queries_.first;
    attention_.output = attended_.first;
    program.launches.push_back(append_launch(kAppend, attention_, keys, values));
    const std::size_t first = program.launches.size();
    add_launches(program, fa3::Problem{attention_, config}, context.chip.sms);
    for (gpu::Launch& launch : std::span(program.launches).subspan(first)) launch.name = kAttention;
    description += "\nattention in " + config.describe();
  }

  void add_mlp(const gpu::ChipSpec& chip) {
    const DeviceMatrix both = project(kGateUp, norm(kMlpNorm, layer_.mlp_gains), {&stored_.gate, &stored_.up}, chip);
    const DeviceMatrix gated = activations(kActivation, layer_.model.mlp_size);
    program.launches.push_back(rowwise::silu_gate_launch(kActivation, both, gated));
    down_ = project(kDown, gated, {&stored_.down}, chip);
    add_to_hidden(kMlpResidual, down_);
  }

  DeviceMatrix activations(const std::string& name, std::uint32_t columns) {
    return place_result(program, name, layer_.attention.batch, columns);
  }

  DeviceMatrix norm(const std::string& name, const Matrix& gains) {
    const rowwise::Norm norm = {hidden_, place_matrix(program, name + "_gains", gains),
                                activations(name, hidden_.columns), layer_.model.norm_epsilon};
    program.launches.push_back(rowwise::norm_launch(name, norm));
    return norm.output;
  }

  void add_to_hidden(const std::string& name, const DeviceMatrix& addend) {
    const DeviceMatrix sum = activations(name, hidden_.columns);
    program.launches.push_back(rowwise::add_launch(name, hidden_, addend, sum));
    hidden_ = sum;
  }

  /// One product with all of `weights`, each of which becomes what memory holds of it.
  DeviceMatrix project(const std::string& name, const DeviceMatrix& input, const std::vector<Matrix*>& weights,
                       const gpu::ChipSpec& chip) {
    std::vector<Matrix> parts(weights.size());
    std::ranges::transform(weights, parts.begin(), [](const Matrix* part) { return *part; });
    const Matrix whole = side_by_side(parts);
    const DeviceMatrix result = activations(name, whole.columns);
    const gemm::Product product = {
        .input = input, .weights = gemm::place_weights(program, name + "_weights", whole, format_), .result = result};
    gemm::add_product(program, name, product, chip);
    std::uint32_t first = 0;
    for (Matrix* part : weights) {
      part->read = [first, read = product.weights.meaning().read](auto row, auto column, auto values) {
        read(row, first + column, values);
      };
      first += part->columns;
    }
    return result;
  }

  LayerWorkload layer_;
  gemm::WeightFormat format_;
  LayerWeights stored_;
  gpu::Attention attention_;
  DeviceMatrix queries_;
  DeviceMatrix attended_;
  DeviceMatrix projected_;
  DeviceMatrix down_;
  DeviceMatrix hidden_;  ///< The residual stream so far.
};

}  // namespace

Kernel layer_gpu_kernel() {
  return {"layer", "One decode step of a whole layer: norms, projections, RoPE, FlashAttention-3 and the gated MLP",
          joined({gpu_attention_keys(), layer_keys(), gemm::format_keys(), fa3::config_keys()}),
          Planner::of<GpuLayer>()};
}

}  // namespace attnsim
