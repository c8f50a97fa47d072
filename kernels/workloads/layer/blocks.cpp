#include "kernels/workloads/layer/blocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text/text.h"
#include "kernels/workloads/layer/footprint.h"
#include "kernels/workloads/layer/graph/given_input.h"
#include "kernels/workloads/layer/layer_text.h"

namespace attnsim {
namespace {

/// Refuses a kind of layer that is not modelled, and names a layer that is.
void refuse_unmodelled(const SettledModel& settled, const Model::Kind& kind, bool has_mlp) {
  const Model& model = settled.model();
  const auto other = std::ranges::find_if(
      model.kinds, [&](const Model::Kind& one) { return settled.obstacles(one, has_mlp).empty(); });
  const std::string advice =
      other == model.kinds.end()
          ? ""
          : fmt::format(". One that is modelled runs with kernel=layer layer_index={}", other->layers.front());
  refuse_features(model.name, settled.obstacles(kind, has_mlp), advice);
}

/// All the model's layers. Empty if any is not modelled, or if the config lacks a size.
std::vector<SettledKind> all_kinds(const SettledModel& settled, const WorkloadDefaults& defaults = {}) {
  const Model& model = settled.model();
  const auto is_known = [&](const Model::Kind& kind) {
    return settled.obstacles(kind, true).empty() && settled.has_sizes(kind);
  };
  std::vector<SettledKind> kinds;
  if (model.layers == 0 || !std::ranges::all_of(model.kinds, is_known)) return kinds;
  for (const Model::Kind& kind : model.kinds) kinds.push_back(settled.settle(kind, true, defaults));
  return kinds;
}

/// Fills in the outline's `model` and `memory`.
void add_model_facts(const Model& model, const std::vector<SettledKind>& kinds, const WeightStorage& head,
                     const BlockTarget& target, Outline& outline) {
  outline.model = ModelFacts{.type = model.type};
  if (kinds.empty()) return;
  const WeightCount weights = weights_of_model(model, kinds, head, target);
  outline.memory = memory_of_model(weights, kinds, target);
  if (model.vocabulary == 0) return;
  outline.model->parameters = weights.parameters;
  outline.model->active_parameters = weights.active_parameters;
}

/// RoPE's angles change no work.
bool do_the_same_work(LayerSpec one, LayerSpec other) {
  for (LayerSpec* spec : {&one, &other}) {
    if (spec->attention && spec->attention->rope) spec->attention->rope.emplace();
  }
  return one == other;
}

/// Why one layer's time says nothing of the model's tokens per second; empty if it does.
std::string why_no_rate(const Model& model, const std::vector<SettledKind>& kinds, const Outline& outline) {
  if (model.layers == 0) return "the config does not say how many layers there are";
  if (!outline.memory) return "parts of the model are not modelled";
  for (const SettledKind& kind : kinds) {
    if (!do_the_same_work(kind.recipe.spec, kinds.front().recipe.spec))
      return "the model's layers differ; kernel=step runs each kind";
  }
  return outline.memory->fits() ? "" : "the model does not fit in the chip's memory";
}

/// What the simulated layer lacks of the model's: details, and features that keys have replaced or left out.
std::vector<std::string> missing_from(const SettledKind& kind, const Settings& settings) {
  std::vector<std::string> names;
  for (const ModelFeature& feature : kind.recipe.spec.unmodelled) {
    const bool is_settled = !feature.settled_by.empty() && settings.is_given(feature.settled_by);
    if (!is_settled && kind.lengths.longest_kv() > feature.beyond_keys) names.push_back(feature.name);
  }
  return names;
}

Blocks with_flops(Blocks made) {
  for (const Block& block : made.blocks) made.flops += flops_of(block);
  return made;
}

/// A tensor that no operation uses is a part of the layer that attnsim does not know of.
void refuse_unused_tensors(const Checkpoint& checkpoint, const std::string& prefix, const LayerSpec& spec,
                           const Settings& settings) {
  for (const char* key : {"mlp", "qk_norm", "qkv_bias", "sinks", "experts"}) {
    if (settings.is_given(key)) return;
  }
  std::vector<std::string> unused = checkpoint.unused_tensors(prefix);
  // Experts that get no token, tables that are worked out here, and a quantiser's scales of activations.
  std::erase_if(unused, [&](const std::string& name) {
    if (matches_any("*.inv_freq *.input_scale *.activation_scale *.output_scale *.[qkv]_scale *.prob_scale", name))
      return true;
    if (spec.attention && spec.attention->shares_cache && matches_any("*.[kv]_proj.* *.[kv]_norm.*", name)) return true;
    return matches_any("*.experts.[0-9]*", name) && !checkpoint.has_used_any(name.substr(0, name.rfind('.') + 1));
  });
  if (!unused.empty()) {
    throw NotModelled(fmt::format("the checkpoint's layer has {} that its config does not account for, such as '{}'",
                                  counted(std::ssize(unused), "tensor"), printable(unused.front())));
  }
}

/// The block of one layer, with the keys `weights` and `input`.
Block block_of_layer(Settings& settings, Inputs& inputs, SettledKind& kind, std::uint32_t index,
                     const std::optional<GivenInput>& input) {
  LayerRecipe& recipe = kind.recipe;
  std::shared_ptr<Checkpoint> checkpoint;
  std::string prefix;
  if (settings.has("weights")) {
    checkpoint = std::make_shared<Checkpoint>(settings.text("weights"), inputs);
    prefix = checkpoint->prefix_of_layer(index);
    recipe.weights = WeightSource(checkpoint, prefix);
    // A Mixtral saved from transformers' memory has the usual names, and not its published ones.
    if (!recipe.weights.shape_of("mlp.gate.weight").empty() && recipe.spec.names.router != ModuleNames().router)
      recipe.spec.names = {};
  }
  if (input) input->check_covers(kind.lengths, recipe.spec);
  if (input && recipe.attention) input->fill_cache(recipe);
  const std::uint32_t hidden_size = recipe.spec.hidden_size;
  Block block =
      layer_block(recipe, input ? input->step(kind.lengths, hidden_size) : random_step(kind.lengths, hidden_size));
  if (checkpoint) refuse_unused_tensors(*checkpoint, prefix, recipe.spec, settings);
  if (block.graph.operations.empty()) throw InputError(fmt::format("layer {} has nothing to run", index));
  return block;
}

[[noreturn]] void refuse_for_memory(SettledModel& settled, const std::vector<SettledKind>& kinds,
                                    const MemoryNeeds& memory, const BlockTarget& target) {
  std::vector<std::string> ways = smaller_caches(memory, kinds);
  for (const std::uint32_t bits : {8, 4}) {
    settled.assume_bits(bits);
    const std::vector<SettledKind> narrow = all_kinds(settled);
    const WeightCount weights = weights_of_model(settled.model(), narrow, settled.head_storage(), target);
    if (!memory_of_model(weights, narrow, target).fits()) continue;
    ways.push_back(fmt::format("weight_bits={}", bits));
    break;
  }
  ways.push_back(fmt::format("the memory of {} such chips", ceil_div(memory.total_bytes(), memory.capacity_bytes)));
  throw InputError(fmt::format("{} does not fit: {}. It would fit with {}. kernel=layer runs one layer of any model",
                               settled.model().name, memory.text(), fmt::join(ways, ", or with ")));
}

}  // namespace

Blocks layer_blocks(Settings& settings, Inputs& inputs, const BlockTarget& target) {
  const SettledModel settled(settings, inputs);
  const Model& model = settled.model();
  const std::uint32_t index = settings.integer_or("layer_index", model.commonest_kind().layers.front());
  const bool has_mlp = settings.flag("mlp");
  refuse_unmodelled(settled, model.kind_of(index), has_mlp);
  if (settings.has("weights") && !model.reads_checkpoints)
    throw NotModelled(fmt::format("checkpoints of the model type '{}'; random weights run", model.type));

  std::optional<GivenInput> input;
  WorkloadDefaults defaults;
  if (settings.has("input")) {
    if (settings.has("key") || settings.has("value")) throw InputError("input fills the cache; give no key or value");
    input.emplace(settings.text("input"), inputs);
    defaults = {.mask_shape = {input->batch(), 1, 1, input->tokens()}, .probes = std::nullopt};
  }
  SettledKind kind = settled.settle(model.kind_of(index), has_mlp, defaults);
  if (settings.has("weights"))
    refuse_features(model.name, unsettled(kind.recipe.spec.unmodelled, {ModelPart::kDetail}, settings));
  const std::vector<SettledKind> kinds = all_kinds(settled, defaults);
  Blocks made = {.blocks = {block_of_layer(settings, inputs, kind, index, input)}};

  Outline& outline = made.outline;
  add_model_facts(model, kinds, {}, target, outline);
  const ops::Graph& graph = made.blocks.front().graph;
  Throughput& throughput = outline.throughput.emplace(Throughput{.tokens = graph[graph.output].rows});
  throughput.why_unknown = why_no_rate(model, kinds, outline);
  throughput.layers = throughput.why_unknown.empty() ? model.layers : 0;
  if (!has_mlp) throughput.left_out.emplace_back("the MLP");
  for (const char* part :
       {"the embedding", "the last norm and the output head, which kernel=step adds", "sampling", "the host"})
    throughput.left_out.emplace_back(part);
  throughput.unmodelled = missing_from(kind, settings);
  const std::string which = model.kinds.size() > 1 || settings.has("weights") ? fmt::format("layer {}: ", index) : "";
  outline.description = fmt::format("{}{}{}\n{}", lengths_line(kind), which, mlp_text(kind.recipe, graph),
                                    weights_text(made.blocks, model.storage, target));
  if (settings.has("weights")) outline.description += ", from the checkpoint";
  outline.description += missing_line(throughput.unmodelled);
  return with_flops(made);
}

Blocks experts_blocks(Settings& settings, Inputs& inputs, const BlockTarget& target) {
  const SettledModel settled(settings, inputs);
  LayerRecipe recipe = settled.settle_experts();
  recipe.spec.experts->shared_size = 0;
  const std::uint32_t tokens = settings.integer("batch");
  const std::uint64_t stream = ~(16 * settings.wide_integer("seed"));
  Blocks made = {.blocks = {experts_block(recipe, Matrix::random(stream, tokens, recipe.spec.hidden_size),
                                          Matrix::random(stream - 1, tokens, recipe.spec.experts->count))}};
  recipe.spec.mlp_size.reset();
  made.outline.model = ModelFacts{.type = settled.model().type};
  made.outline.description =
      fmt::format("{}, {}\n{}", counted(tokens, "token"), mlp_text(recipe, made.blocks.front().graph),
                  weights_text(made.blocks, settled.model().storage, target));
  return with_flops(made);
}

Blocks step_blocks(Settings& settings, Inputs& inputs, const BlockTarget& target) {
  SettledModel settled(settings, inputs);
  const Model& model = settled.model();
  std::vector<SettledKind> kinds;
  for (const Model::Kind& kind : model.kinds) refuse_unmodelled(settled, kind, true);
  for (const Model::Kind& kind : model.kinds) kinds.push_back(settled.settle(kind, true));
  if (model.layers == 0 || model.vocabulary == 0)
    throw InputError("model", model.name + " must give num_hidden_layers and vocab_size for a whole step");
  if (model.vocabulary > kMostWidth)
    throw InputError("model", fmt::format("vocab_size of {} is above the limit of {}", model.name, kMostWidth));

  Blocks made;
  Outline& outline = made.outline;
  add_model_facts(model, kinds, settled.head_storage(), target, outline);
  if (!outline.memory->fits()) refuse_for_memory(settled, kinds, *outline.memory, target);

  const Tokens tokens = random_step(kinds.front().lengths, kinds.front().recipe.spec.hidden_size);
  Step& step = outline.step.emplace(Step{.tokens = tokens.values.rows});
  outline.description = fmt::format("{}: {}", model.name, counted(model.layers, "layer"));
  const std::vector<std::string> names = kind_names(model);
  for (std::size_t index = 0; index < kinds.size(); ++index) {
    const SettledKind& kind = kinds[index];
    Block block = layer_block(kind.recipe, tokens);
    if (block.graph.operations.empty()) continue;
    block.prefix = Step::prefix_of(names[index]);
    step.layers.push_back({names[index], kind.count});
    outline.description += step_lines(names[index], kind, block.graph) + missing_line(missing_from(kind, settings));
    made.blocks.push_back(std::move(block));
  }
  outline.description +=
      fmt::format("\nhead: {} logits\n{}", model.vocabulary, weights_text(made.blocks, model.storage, target));
  made.blocks.push_back(head_block(kinds.front().recipe, tokens.values, model.vocabulary, settled.head_storage()));
  made.blocks.back().prefix = Step::prefix_of(Step::kHead);
  return with_flops(made);
}

}  // namespace attnsim
