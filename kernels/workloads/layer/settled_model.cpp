#include "kernels/workloads/layer/settled_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/text/text.h"
#include "kernels/workloads/model/model_attention.h"

namespace attnsim {
namespace {

constexpr std::uint32_t kMostExperts = 4096;

Model model_of_run(Settings& settings, Inputs& inputs) {
  if (settings.is_given("model") || !settings.is_given("weights")) return model_named(settings.text("model"), inputs);
  const std::string config = Checkpoint::file_beside(settings.text("weights"), "config.json", inputs);
  if (!inputs.exists(config))
    throw InputError("weights", fmt::format("there is no '{}' to go with the weights; give model= too", config));
  return model_named(config, inputs);
}

void check_size(const std::string& model, std::string_view key, std::uint64_t size, std::uint32_t limit = kMostWidth) {
  if (size == 0) throw InputError(fmt::format("{0} does not give {1}; set {1}=N", model, key));
  if (size > limit) throw InputError(fmt::format("{} of {} is above the limit of {}", key, model, limit));
}

bool any_has_experts(const Model& model) {
  return std::ranges::any_of(model.kinds, [](const Model::Kind& kind) { return kind.spec.experts.has_value(); });
}

std::vector<Key> mlp_keys() {
  using namespace keys;
  const KeyType bits = one_of({"16", "8", "4"});
  std::vector<Key> widths = weight_keys();
  std::ranges::find(widths, "weight_bits", &Key::name)->help =
      "The width of the projections' weights, but for the router's and the head's; as the model's quantization_config "
      "has it, if it has one. On Tensix 8 and 4 are bfp8_b and bfp4_b";
  return joined(
      {widths,
       {storage("gate_up_bits", bits, "", "In place of weight_bits, for the gate and up projections"),
        storage("down_bits", bits, "", "In place of weight_bits, for the down projection"),
        shape("hidden_size", integer(1, kMostWidth), "", "Width of a layer's input and output; the model's by default"),
        shape("experts", integer(0, kMostExperts), "", "Routed experts, or 0 for a dense MLP; the model's by default"),
        shape("experts_per_token", integer(1, kMostExperts), "", "Experts that a token picks; the model's by default"),
        shape("expert_size", integer(1, kMostWidth), "", "Width of one expert; the model's by default"),
        shape("mlp_size", integer(1, kMostWidth), "",
              "Width of the dense MLP, or of one expert in a model that has only experts; the model's by default"),
        shape("routing", text(), "",
              "Which experts the tokens pick: uniform (seeded, the default), balanced, zipf:S, or router (the default "
              "with weights)")}});
}

std::vector<Key> whole_layer_keys() {
  using namespace keys;
  return joined(
      {attention_keys(),
       mlp_keys(),
       {storage("attention_bits", one_of({"16", "8", "4"}), "", "In place of weight_bits, for attention's projections"),
        shape("qk_norm", flag(), "", "RMSNorm of each head's query and key; as the model by default"),
        shape("qkv_bias", flag(), "", "Biases on the queries, keys and values; as the model by default")}});
}

void follow_weights(const std::string& path, Inputs& inputs) {
  inputs.note_disk_path(Checkpoint::file_beside(path, "config.json", inputs));
  const Checkpoint checkpoint(path, inputs);
  for (const std::string& file : checkpoint.files()) inputs.note_disk_path(file);
}

}  // namespace

std::vector<Key> layer_keys() {
  using namespace keys;
  return joined({whole_layer_keys(),
                 {shape("layer_index", integer(0, INT32_MAX), "",
                        "Which of the model's layers, from 0; by default the first of the commonest kind"),
                  shape("mlp", flag(), "true", "false stops after the attention half"),
                  shape("weights", path(follow_weights), "",
                        "A .safetensors file, its index, or a model's folder; random by default"),
                  shape("input", path(), "",
                        "A .npy file, [batch, tokens, hidden]: the last q_len tokens are the step, and the earlier "
                        "ones fill the cache")}});
}

std::vector<Key> step_keys() {
  std::vector<Key> all = whole_layer_keys();
  std::erase_if(all, [](const Key& key) { return key.name == "layer_index"; });
  all.push_back(keys::storage("head_bits", keys::one_of({"16", "8", "4"}), "16", "The width of the head's weights"));
  return all;
}

std::vector<Key> experts_keys() {
  const std::vector<Key> attention = attention_keys();
  return joined({{*find_key(attention, "model"), keys::shape("batch", keys::integer(1, kMostStepTokens), "1", "Tokens"),
                  keys::option("seed", keys::integer(0), "0", "The seed for the tokens, the weights and the routing")},
                 mlp_keys()});
}

SettledModel::SettledModel(Settings& settings, Inputs& inputs)
    : settings_(settings), inputs_(inputs), model_(model_of_run(settings, inputs)) {}

std::vector<ModelFeature> SettledModel::obstacles(const Model::Kind& kind, bool has_mlp) const {
  using enum ModelPart;
  std::vector<ModelPart> parts = {kWeights, kLayer, kAttention, kUnknown};
  if (has_mlp) parts.push_back(kMlp);
  if (settings_.is_given("weights")) parts.push_back(kDetail);
  // What matters only to longer sequences is judged once the lengths are known, and else named with the rest.
  if (unsettled(kind.spec.unmodelled, parts, settings_, 1).empty()) return {};
  return unsettled(kind.spec.unmodelled, parts, settings_);
}

bool SettledModel::has_sizes(const Model::Kind& kind) const {
  const LayerSpec spec = with_mlp_keys(kind.spec);
  return spec.hidden_size != 0 && spec.mlp_size != 0U &&
         (!spec.experts || (spec.experts->size != 0 && spec.experts->per_token != 0));
}

LayerSpec SettledModel::with_mlp_keys(LayerSpec spec) const {
  spec.hidden_size = settings_.integer_or("hidden_size", spec.hidden_size);
  const std::uint32_t count = settings_.integer_or("experts", spec.experts ? spec.experts->count : 0);
  bool has_only_experts =
      std::ranges::none_of(model_.kinds, [](const auto& kind) { return kind.spec.mlp_size != std::nullopt; });
  if (count != 0 && spec.mlp_size && !any_has_experts(model_)) {
    spec.experts = {.size = *spec.mlp_size};
    spec.mlp_size.reset();
    has_only_experts = true;
  } else if (count == 0 && spec.experts) {
    spec.mlp_size = spec.mlp_size.value_or(spec.experts->size);
    spec.experts.reset();
  }
  if (spec.mlp_size) spec.mlp_size = settings_.integer_or("mlp_size", *spec.mlp_size);
  if (!spec.experts) return spec;
  ExpertsSpec& experts = *spec.experts;
  experts.count = count;
  experts.per_token = settings_.integer_or("experts_per_token", experts.per_token);
  const bool takes_mlp_size = has_only_experts && !settings_.is_given("expert_size");
  experts.size = settings_.integer_or(takes_mlp_size ? "mlp_size" : "expert_size", experts.size);
  if (experts.weights_inputs && experts.per_token > 1) {
    experts.weights_inputs = false;
    spec.add_unmodelled({"several experts for a token, each weighted on the way in", ModelPart::kDetail});
  }
  return spec;
}

void SettledModel::check_mlp(const LayerSpec& spec) const {
  check_size(model_.name, "hidden_size", spec.hidden_size);
  if (spec.mlp_size) check_size(model_.name, "mlp_size", *spec.mlp_size);
  if (spec.embedding) check_size(model_.name, "hidden_size_per_layer_input", spec.embedding->size);
  if (!spec.experts) return;
  const ExpertsSpec& experts = *spec.experts;
  check_size(model_.name, "experts", experts.count, kMostExperts);
  check_size(model_.name, "experts_per_token", experts.per_token);
  check_size(model_.name, "expert_size", experts.size);
  if (experts.shared_size != 0) check_size(model_.name, "the shared expert's size", experts.shared_size);
  if (experts.per_token > experts.count) {
    throw InputError(
        fmt::format("experts_per_token ({}) must not exceed experts ({})", experts.per_token, experts.count));
  }
}

Workload SettledModel::workload_of(const LayerSpec& spec, WorkloadDefaults defaults) const {
  if (settings_.has("query")) throw InputError("query", "a layer makes its own queries; input= gives it its tokens");
  if (settings_.has("mask")) throw InputError("mask", "a layer's attention takes no mask; use window or chunk");
  // A layer without attention takes its lengths from one that has it.
  std::optional<AttentionSpec> attention = spec.attention;
  for (const Model::Kind& kind : model_.kinds) attention = attention ? attention : kind.spec.attention;
  defaults.features = all_attention_features();
  defaults.model = attention_of_layer(model_.name, attention.value_or(AttentionSpec{1, 1, 1}), settings_);
  if (defaults.probes) defaults.probes->is_key_only = true;
  Workload work = Workload::from(settings_, inputs_, defaults);
  refuse_features(model_.name, unsettled(spec.unmodelled, {ModelPart::kAttention}, settings_, work.longest_kv()));
  for (std::uint32_t sequence = 0; sequence < work.batch; ++sequence) {
    if (work.q_len[sequence] > work.kv_len[sequence])
      throw InputError("q_len", "kv_len counts the step's new tokens, so q_len must not exceed it");
  }
  if (std::accumulate(work.q_len.begin(), work.q_len.end(), std::uint64_t{0}) > kMostStepTokens)
    throw InputError("q_len", fmt::format("a step takes at most {} new tokens in all", kMostStepTokens));
  work.check_appending(work.q_len);
  return work;
}

void SettledModel::settle_attention(const Workload& work, LayerSpec& spec) const {
  AttentionSpec& attention = spec.attention.value();
  attention.heads = work.heads;
  attention.kv_heads = work.kv_heads;
  attention.head_dim = work.head_dim;
  attention.v_head_dim = work.v_head_dim;
  attention.window = work.window;
  attention.chunk = work.chunk < work.longest_kv() ? work.chunk : 0;
  attention.has_sinks = !work.sinks.empty();
  if (settings_.has("qkv_bias")) attention.has_qkv_bias = settings_.flag("qkv_bias");
  if (!attention.latent && settings_.has("qk_norm")) {
    if (attention.head_norm == HeadNorm::kNone) attention.head_norm = HeadNorm::kLearned;
    if (!settings_.flag("qk_norm")) attention.head_norm = HeadNorm::kNone;
  }

  if (work.v_is_k != attention.latent.has_value()) {
    throw NotModelled(attention.latent ? "latent attention whose cache holds expanded keys and values (v_is_k=false)"
                                       : "v_is_k in a layer whose model has no latent attention");
  }
  if (attention.latent && (work.kv_heads != 1 || work.head_dim <= work.v_head_dim))
    throw InputError("latent attention has one KV head, whose head_dim is v_head_dim and then the columns for RoPE");
  if (attention.latent) {
    const LatentSpec& latent = *attention.latent;
    const std::uint64_t width = std::uint64_t{latent.plain_dim} + std::max(latent.value_dim, work.head_dim);
    check_size(model_.name, "the expanded heads' width", std::max<std::uint64_t>(width, latent.query_rank));
  }
  const std::uint32_t turned = attention.latent ? work.head_dim - work.v_head_dim : work.head_dim;
  if (turned % 2 != 0)
    throw InputError(fmt::format("RoPE turns pairs of columns, so head_dim must be even, not {}", work.head_dim));
  if ((!attention.projects_values || attention.has_output_gate) && work.v_head_dim != work.head_dim)
    throw InputError("v_head_dim", fmt::format("in this layer of {}, v_head_dim must be head_dim", model_.name));
}

WeightStorage SettledModel::storage_of(std::string_view bits_key, bool is_quantised_in_config) const {
  WeightStorage storage = WeightStorage::from(settings_);
  const bool has_own_key = !bits_key.empty() && settings_.declares(bits_key) && settings_.has(bits_key);
  if (!settings_.is_given("weight_bits")) storage.bits = model_.storage.bits;
  if (storage.bits == model_.storage.bits && !is_quantised_in_config) storage.bits = 16;
  if (has_own_key) storage.bits = settings_.integer(bits_key);
  if (bits_key != "head_bits") storage.bits = assumed_bits_.value_or(storage.bits);
  if (!settings_.is_given("weight_type") && storage.bits == model_.storage.bits) storage.type = model_.storage.type;
  if (storage.bits == 16) storage.type = WeightType::kInt;
  storage.group_size = model_.storage.group_size;
  storage.zero_points = model_.storage.zero_points;
  return storage;
}

WeightStorage SettledModel::head_storage() const { return storage_of("head_bits", false); }

LayerRecipe SettledModel::recipe_of(const LayerSpec& spec) const {
  const auto of_mlp = [&](bool is_quantised) {
    return MlpStorage{storage_of("gate_up_bits", is_quantised), storage_of("down_bits", is_quantised)};
  };
  const std::uint64_t seed = settings_.wide_integer("seed");
  LayerRecipe recipe = {.spec = spec,
                        .storage = {.attention = storage_of("attention_bits", spec.quantised.attention),
                                    .mlp = of_mlp(spec.quantised.mlp),
                                    .shared_expert = of_mlp(spec.quantised.shared_expert),
                                    .experts = of_mlp(spec.quantised.experts),
                                    .router = {.prepacked = WeightStorage::from(settings_).prepacked}},
                        .weights = WeightSource(seed)};
  if (!spec.experts) return recipe;
  const char* usual = settings_.is_given("weights") ? "router" : "uniform";
  recipe.routing = RoutingRule::parse(settings_.has("routing") ? settings_.text("routing") : usual, seed);
  return recipe;
}

SettledKind SettledModel::settle(const Model::Kind& kind, bool has_mlp, WorkloadDefaults defaults) const {
  LayerSpec spec = kind.spec;
  if (!has_mlp) {
    spec.mlp_size.reset();
    spec.experts.reset();
  }
  spec = with_mlp_keys(spec);
  check_mlp(spec);
  Workload work = workload_of(spec, std::move(defaults));
  const bool has_own_mlp = spec.mlp_size == kind.spec.mlp_size && spec.experts == kind.spec.experts;
  if (spec.hidden_size != kind.spec.hidden_size || (has_mlp && !has_own_mlp)) work.model.clear();
  if (spec.attention) settle_attention(work, spec);
  SettledKind settled = {recipe_of(spec), work, static_cast<std::uint32_t>(kind.layers.size())};
  if (spec.attention) settled.recipe.attention = work;
  return settled;
}

LayerRecipe SettledModel::settle_experts() const {
  const auto sparse =
      std::ranges::find_if(model_.kinds, [](const auto& kind) { return kind.spec.experts.has_value(); });
  const Model::Kind& kind = sparse == model_.kinds.end() ? model_.commonest_kind() : *sparse;
  using enum ModelPart;
  refuse_features(model_.name, unsettled(kind.spec.unmodelled, {kMlp, kWeights, kUnknown}, settings_));
  LayerSpec spec = with_mlp_keys(kind.spec);
  if (!spec.experts) {
    refuse_features(model_.name, unsettled(kind.spec.unmodelled, {kLayer}, settings_));
    throw InputError(
        fmt::format("there are no experts to run: give a model that has them in place of {}, or set "
                    "experts=N and experts_per_token=K",
                    model_.name));
  }
  check_mlp(spec);
  return recipe_of(spec);
}

}  // namespace attnsim
