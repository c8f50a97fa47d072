#include "kernels/gpu/operations/block_lowering.h"

#include <algorithm>
#include <map>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>

#include "kernels/gpu/common/attention_buffers.h"
#include "kernels/gpu/common/attention_check.h"
#include "kernels/gpu/elementwise/head_kernels.h"
#include "kernels/gpu/elementwise/row_kernels.h"
#include "kernels/gpu/fa3_paged/fa3_work.h"
#include "kernels/gpu/gemm/weight_format.h"
#include "kernels/gpu/operations/product_lowering.h"
#include "kernels/gpu/operations/routing_kernels.h"
#include "kernels/workloads/layer/evaluate.h"

namespace attnsim {
namespace {

/// Wider rows than this have a launch of their own, in which several warp groups share a row.
constexpr std::uint32_t kWidestSharedNorm = 2 * rowwise::kRun;

bool reads(const ops::Operation& operation, ops::ActivationId id) {
  return std::ranges::count(ops::inputs_of(operation), id) != 0;
}

/// Whether the first of `rest` is a norm of the whole rows of `id`.
bool starts_with_norm_of(const ops::Graph& graph, std::span<const ops::Operation> rest, ops::ActivationId id) {
  return !rest.empty() && std::holds_alternative<ops::Norm>(rest.front().work) && reads(rest.front(), id) &&
         graph[id].heads == 1;
}

/// The first of `rest`, and those after it that can share its launch: of its kind and stage, and needing none of its
/// results.
template <typename Work>
std::vector<Work> sharing_a_launch(std::span<const ops::Operation> rest) {
  std::vector<Work> found;
  for (const ops::Operation& operation : rest) {
    const Work* work = std::get_if<Work>(&operation.work);
    const auto is_needed = [&](const Work& earlier) { return reads(operation, earlier.result); };
    if (work == nullptr || operation.stage != rest.front().stage || std::ranges::any_of(found, is_needed)) break;
    found.push_back(*work);
  }
  return found;
}

/// The weights of a product that takes its input in the weights' own format; null for any other operation.
const WeightStorage* storage_of(const ops::Operation& operation) {
  if (const auto* product = std::get_if<ops::Product>(&operation.work)) return &product->storage;
  if (const auto* grouped = std::get_if<ops::GroupedProduct>(&operation.work)) return &grouped->storage;
  return nullptr;
}

bool takes_e4m3(const ops::Operation& operation, Settings& settings) {
  const WeightStorage* storage = storage_of(operation);
  return storage != nullptr && gemm::WeightFormat::of(*storage, settings).input() == gpu::Element::kE4m3;
}

/// An engine's static scales come from a run on sample inputs. With a checkpoint's weights, this is that run.
std::map<ops::ActivationId, float> calibration(const Block& block, Settings& settings) {
  const auto is_narrow = [&](const ops::Operation& operation) { return takes_e4m3(operation, settings); };
  if (!settings.is_given("weights") || std::ranges::none_of(block.graph.operations, is_narrow)) return {};
  std::map<ops::ActivationId, float> largest;
  for (const auto& [id, activation] : evaluate_block(block)) {
    const auto [least, most] = std::ranges::minmax(activation.values);
    largest[id] = std::max(-least, most);
  }
  return largest;
}

Matrix halved(const Matrix& matrix) {
  const auto read = [whole = matrix.read](std::uint32_t row, std::uint32_t first, std::span<float> values) {
    whole(row, first, values);
    for (float& value : values) value /= 2;
  };
  return {matrix.rows, matrix.columns, read};
}

BlockTolerances tolerances_of(const Block& block, const Settings& settings) {
  constexpr double kOfE4m3Cache = 0.06;
  BlockTolerances tolerances;
  tolerances.product = [keys = settings](const WeightStorage& storage, std::uint32_t /*k*/) mutable {
    const gemm::WeightFormat format = gemm::WeightFormat::of(storage, keys);
    return format.tolerance() + format.input_tolerance();
  };
  if (!block.attention) return tolerances;
  tolerances.attention = attention_precision(*block.attention);
  if (block.attention->kv_format == DataFormat::kFp8) tolerances.cache = kOfE4m3Cache;
  return tolerances;
}

class BlockLowering {
 public:
  /// Replaces the block's weights by what memory holds of them.
  BlockLowering(Block& block, const GpuPlanContext& context, gpu::Program& program)
      : block_(block),
        context_(context),
        program_(program),
        activations_(block.graph, program, calibration(block, context.settings)) {
    place_inputs();
    if (block.attention) place_attention();
    for (Rest rest = block.graph.operations; !rest.empty();) rest = rest.subspan(lower_next(rest));
  }

  LoweredBlock result() const {
    return {block_,
            tolerances_of(block_, context_.settings),
            activations_.placed(),
            addends_,
            attention_,
            appended_,
            attention_text_};
  }

 private:
  /// The operations that are yet to be lowered.
  using Rest = std::span<ops::Operation>;

  void place_inputs();
  void place_attention();

  /// These three return the number of operations that they have lowered.
  std::size_t lower_next(Rest rest);
  std::size_t lower_norms(Rest rest);
  std::size_t lower_joins(Rest rest);

  void add_norm(const std::string& stage, const ops::Norm& norm);
  void lower_add(Rest rest);
  void lower(const std::string& stage, const ops::Rope& rope);
  void lower(const std::string& stage, const ops::Append& append);
  void lower(const std::string& stage, const ops::Attend& attend);
  void lower(const std::string& stage, const ops::Gate& gate);
  void lower(const std::string& stage, const ops::Route& route);
  void lower(const std::string& stage, const ops::SumChoices& sum);

  /// In e4m3 if only products read it, and they all want that.
  rowwise::ScaledMatrix place_for_readers(ops::ActivationId id);
  DeviceMatrix place_gains(const ops::Norm& norm);

  Block& block_;
  const GpuPlanContext& context_;
  gpu::Program& program_;
  DeviceActivations activations_;
  std::optional<Addends> addends_;
  bool starts_with_addition_ = false;
  gpu::Attention attention_;
  std::vector<AppendedRows> appended_;
  std::string attention_text_;
};

void BlockLowering::place_inputs() {
  for (const ops::Input& input : block_.graph.inputs) {
    const std::string& name = block_.graph[input.id].name;
    if (starts_with_norm_of(block_.graph, block_.graph.operations, input.id)) {
      const Matrix half = halved(input.values);
      addends_ = {place_matrix(program_, name + "_addend", half), place_matrix(program_, name + "_residual", half)};
      starts_with_addition_ = true;
    } else {
      activations_.place_input(input);
    }
  }
}

void BlockLowering::place_attention() {
  const Workload& work = *block_.attention;
  attention_ = attention_shape(work);
  std::uint32_t tokens = 0;
  for (const std::uint32_t count : work.q_len) attention_.first_token.push_back(std::exchange(tokens, tokens + count));
  const bool appends = std::ranges::any_of(block_.graph.operations, [](const ops::Operation& operation) {
    return std::holds_alternative<ops::Append>(operation.work);
  });
  const std::uint32_t unwritten = appends ? std::ranges::min(work.q_len) : 0;
  place_caches(program_, work, {StaleSlots::from(context_.settings).nan, unwritten}, attention_);
}

std::size_t BlockLowering::lower_next(Rest rest) {
  const std::string& stage = rest.front().stage;
  const ProductLowering products = {context_, block_.graph, program_, activations_};
  const auto lower_work = [&]<typename Work>(Work& work) -> std::size_t {
    if constexpr (std::is_same_v<Work, ops::Norm>) {
      return lower_norms(rest);
    } else if constexpr (std::is_same_v<Work, ops::Join>) {
      return lower_joins(rest);
    } else if constexpr (std::is_same_v<Work, ops::Add>) {
      lower_add(rest);
    } else if constexpr (requires { products.lower(stage, work); }) {
      products.lower(stage, work);
    } else {
      lower(stage, work);
    }
    return 1;
  };
  return std::visit(lower_work, rest.front().work);
}

std::size_t BlockLowering::lower_norms(Rest rest) {
  const std::vector<ops::Norm> norms = sharing_a_launch<ops::Norm>(rest);
  const auto is_wide = [](const ops::Norm& norm) { return norm.gains.columns > kWidestSharedNorm; };
  const bool goes_alone = addends_ || norms.size() == 1 || std::ranges::any_of(norms, is_wide);
  if (goes_alone && block_.graph[norms.front().input].heads == 1) {
    add_norm(rest.front().stage, norms.front());
    return 1;
  }
  std::vector<rowwise::HeadNorm> parts(norms.size());
  std::ranges::transform(norms, parts.begin(), [&](const ops::Norm& norm) {
    return rowwise::HeadNorm{activations_[norm.input], place_gains(norm), place_for_readers(norm.result), norm.epsilon};
  });
  program_.launches.push_back(rowwise::head_norm_launch(rest.front().stage, parts));
  return norms.size();
}

void BlockLowering::add_norm(const std::string& stage, const ops::Norm& norm) {
  rowwise::Norm kernel = {
      .gains = place_gains(norm), .output = place_for_readers(norm.result), .epsilon = norm.epsilon};
  if (const std::optional<Addends> addends = std::exchange(addends_, std::nullopt)) {
    kernel.input = addends->first;
    kernel.residual = addends->second;
    kernel.sum = activations_.place(norm.input);
    kernel.sum_scale = addends->scale;
  } else {
    kernel.input = activations_[norm.input];
  }
  program_.launches.push_back(rowwise::norm_launch(stage, kernel));
}

std::size_t BlockLowering::lower_joins(Rest rest) {
  std::vector<rowwise::HeadJoin> parts;
  for (const ops::Join& join : sharing_a_launch<ops::Join>(rest)) {
    parts.push_back({activations_[join.left], activations_[join.right], activations_.place(join.result),
                     block_.graph[join.result].heads});
  }
  program_.launches.push_back(rowwise::join_launch(rest.front().stage, parts));
  return parts.size();
}

void BlockLowering::lower_add(Rest rest) {
  const auto& add = std::get<ops::Add>(rest.front().work);
  const bool ends_layer = starts_with_addition_ && rest.size() == 1 && add.result == block_.graph.output;
  if (ends_layer || starts_with_norm_of(block_.graph, rest.subspan(1), add.result)) {
    addends_ = {activations_[add.first], activations_[add.second], add.scale};
    return;
  }
  program_.launches.push_back(rowwise::add_launch(rest.front().stage, activations_[add.first], activations_[add.second],
                                                  add.scale, activations_.place(add.result)));
}

void BlockLowering::lower(const std::string& stage, const ops::Rope& rope) {
  std::vector<rowwise::RopePart> parts(rope.inputs.size());
  for (std::size_t i = 0; i < parts.size(); ++i)
    parts[i] = {activations_[rope.inputs[i]], activations_.place(rope.results[i])};
  const DeviceMatrix table = place_matrix(program_, stage + "_table", rowwise::rope_table(rope.cosines, rope.sines));
  program_.launches.push_back(rowwise::rope_launch(stage, table, parts));
}

void BlockLowering::lower(const std::string& stage, const ops::Append& append) {
  appended_ = {{activations_[append.keys], attention_.key}};
  if (append.values) appended_.push_back({activations_[*append.values], attention_.value});
  program_.launches.push_back(append_launch(stage, attention_, appended_));
}

void BlockLowering::lower(const std::string& stage, const ops::Attend& attend) {
  const fa3::Config config = fa3::Config::choose(attention_, context_.settings, context_.chip.sms, 0);
  attention_.query = activations_.dense(attend.queries, attention_.element).first;
  attention_.output = activations_.place(attend.result).first;
  const std::size_t first = program_.launches.size();
  add_launches(program_, fa3::Problem{attention_, config}, context_.chip.sms);
  for (gpu::Launch& launch : std::span(program_.launches).subspan(first)) launch.name = stage;
  attention_text_ = block_.prefix + stage + " in " + config.describe();
}

void BlockLowering::lower(const std::string& stage, const ops::Gate& gate) {
  program_.launches.push_back(rowwise::gate_launch(stage, {activations_[gate.gate], activations_[gate.up],
                                                           place_for_readers(gate.result), gate.function, gate.limit}));
}

void BlockLowering::lower(const std::string& stage, const ops::Route& route) {
  const std::uint64_t bytes = route.routing->choices.size() * sizeof(std::int32_t);
  const gpu::Global choices = program_.add({.name = "choices", .bytes = bytes, .written_once = true});
  program_.launches.push_back(
      rowwise::top_k_launch(stage, {route, activations_[route.logits], activations_.place(route.result), choices}));
  if (route.routing->experts == 1) return;
  const gpu::Global sorted = program_.add({.name = "sorted_choices", .bytes = bytes, .written_once = true});
  program_.launches.push_back(rowwise::sort_launch("sort", *route.routing, choices, sorted));
}

void BlockLowering::lower(const std::string& stage, const ops::SumChoices& sum) {
  program_.launches.push_back(rowwise::choice_sum_launch(
      stage, {activations_[sum.input], activations_[sum.weights], activations_.place(sum.result)}));
}

rowwise::ScaledMatrix BlockLowering::place_for_readers(ops::ActivationId id) {
  const auto needs_bf16 = [&](const ops::Operation& operation) {
    return reads(operation, id) && !takes_e4m3(operation, context_.settings);
  };
  const bool stays_wide = id == block_.graph.output || std::ranges::any_of(block_.graph.operations, needs_bf16);
  return activations_.place(id, stays_wide ? gpu::Element::kBf16 : gpu::Element::kE4m3);
}

DeviceMatrix BlockLowering::place_gains(const ops::Norm& norm) {
  return place_matrix(program_, block_.graph[norm.result].name + "_gains", norm.gains);
}

}  // namespace

LoweredBlock lower_block(Block block, const GpuPlanContext& context, gpu::Program& program) {
  const std::size_t first_buffer = program.buffers.size();
  const std::size_t first_launch = program.launches.size();
  if (block.attention) block.attention = fitted_to_gpu(*block.attention);
  const BlockLowering lowering(block, context, program);
  for (gpu::Buffer& buffer : std::span(program.buffers).subspan(first_buffer)) buffer.name.insert(0, block.prefix);
  for (gpu::Launch& launch : std::span(program.launches).subspan(first_launch)) launch.name.insert(0, block.prefix);
  return lowering.result();
}

}  // namespace attnsim
