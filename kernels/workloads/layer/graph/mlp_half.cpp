// From the residual stream through a gated MLP, or through experts with their router.
#include <fmt/core.h>

#include <cmath>
#include <memory>

#include "kernels/workloads/layer/evaluate.h"
#include "kernels/workloads/layer/graph/builder.h"

namespace attnsim {
namespace {

using ops::ActivationId;

std::string gate_stage(const LayerSpec& spec) {
  const bool is_gelu =
      spec.gate_function == ops::GateFunction::kGelu || spec.gate_function == ops::GateFunction::kGeluTanh;
  return is_gelu ? "gelu_gate" : "silu_gate";
}

/// `prefix` goes before the names of its stages and activations.
ActivationId add_dense(BlockBuilder& builder, ActivationId input, const std::string& prefix, std::string_view module,
                       std::uint32_t size, const MlpStorage& storage) {
  const LayerSpec& spec = builder.spec();
  const auto part = [&](const char* name, std::string_view projection, ActivationId from, std::uint32_t width) {
    return builder.part(prefix + name, fmt::format("{}.{}", module, projection), from, Pick::all(width),
                        spec.has_mlp_bias);
  };
  const std::vector<ActivationId> both = builder.product(
      prefix + "gate_up_projection", input,
      {part("gate", spec.names.gate, input, size), part("up", spec.names.up, input, size)}, storage.gate_up);
  const ActivationId hidden =
      builder.gate(prefix + gate_stage(spec), prefix + "gated", both[0], both[1], spec.gate_function);
  return builder.last_product(prefix + "down_projection", hidden,
                              part("down_projection", spec.names.down, hidden, spec.hidden_size), storage.down);
}

/// A checkpoint has a module for each expert, or stacks them all in one tensor, with gate and up side by side.
class ExpertWeights {
 public:
  enum class Role : std::uint8_t { kGate, kUp, kDown };

  ExpertWeights(const LayerSpec& spec, const WeightSource& source)
      : spec_(spec), experts_(spec.experts.value()), source_(source) {
    const std::vector<std::size_t> down = source.shape_of(stacked_name(Role::kDown));
    const std::vector<std::size_t> gate_up = source.shape_of(stacked_name(Role::kGate));
    is_stacked_ = down.size() == 3 && gate_up.size() == 3;
    // One of the two tensors may be square, but not both.
    has_inputs_first_ = is_stacked_ && down[1] == experts_.size && gate_up[1] == spec.hidden_size;
  }

  Matrix weights(Role role, std::uint32_t expert) const {
    const Pick inputs = Pick::all(role == Role::kDown ? experts_.size : spec_.hidden_size);
    if (!is_stacked_) return source_.linear(module(role, expert), inputs.count, outputs(role));
    return source_.matrix({stacked_name(role), !has_inputs_first_, TensorSlice{expert, experts_.count}}, inputs,
                          outputs(role));
  }

  Matrix bias(Role role, std::uint32_t expert) const {
    if (!is_stacked_) return source_.terms({module(role, expert) + ".bias"}, outputs(role));
    return source_.terms({.name = stacked_name(role) + "_bias", .slice = TensorSlice{expert, experts_.count}},
                         outputs(role));
  }

 private:
  std::string stacked_name(Role role) const {
    return fmt::format("{}.{}", spec_.names.experts, role == Role::kDown ? "down_proj" : "gate_up_proj");
  }

  std::string module(Role role, std::uint32_t expert) const {
    const std::string_view first_two = role == Role::kGate ? spec_.names.gate : spec_.names.up;
    return fmt::format("{}.{}.{}", spec_.names.experts, expert, role == Role::kDown ? spec_.names.down : first_two);
  }

  Pick outputs(Role role) const {
    const std::uint32_t size = experts_.size;
    const std::uint32_t half = role == Role::kUp ? 1 : 0;
    if (role == Role::kDown) return Pick::all(spec_.hidden_size);
    if (!is_stacked_) return Pick::all(size);
    return experts_.interleaves ? Pick::of_parts(size, 2, half, 1) : Pick::of_parts(1, 2 * size, half * size, size);
  }

  const LayerSpec& spec_;
  const ExpertsSpec& experts_;
  WeightSource source_;
  bool is_stacked_ = false;
  bool has_inputs_first_ = false;
};

std::shared_ptr<const ops::Routing> settled_routing(BlockBuilder& builder, ActivationId logits) {
  const ExpertsSpec& experts = builder.spec().experts.value();
  const RoutingRule& rule = builder.recipe().routing;
  std::optional<Matrix> bias;
  if (experts.selection.has_bias) {
    bias = builder.weights().terms({fmt::format("{}.e_score_correction_bias", builder.spec().names.router)},
                                   Pick::all(experts.count));
  }
  if (rule.kind != RoutingRule::Kind::kRouter)
    return std::make_shared<const ops::Routing>(routing_by_rule(rule, builder[logits].rows, experts));
  Array scores = expert_scores(evaluate_block(builder.block()).at(logits), experts.scoring);
  for (std::size_t i = 0; bias && i < scores.values.size(); ++i)
    scores.values[i] += value_at(*bias, 0, i % experts.count);
  return std::make_shared<const ops::Routing>(routing_by_scores(scores, experts));
}

ops::ExpertProjection expert_projection(BlockBuilder& builder, const ops::Routing& routing, const std::string& name,
                                        ExpertWeights::Role role) {
  const LayerSpec& spec = builder.spec();
  const ExpertWeights own(spec, builder.weights());
  // Only the experts that get a token are taken from a checkpoint, so a trace holds no others.
  const ExpertWeights unread(spec, WeightSource());
  std::optional<Matrix> factors;
  if (role == ExpertWeights::Role::kDown && spec.mlp_size)
    factors = builder.weights().gains("router.per_expert_scale", Pick::all(routing.experts));
  const auto weights = std::make_shared<std::vector<Matrix>>();
  const auto biases = std::make_shared<std::vector<Matrix>>();
  for (const std::vector<std::uint32_t>& choices : routing.choices_by_expert()) {
    const std::uint32_t expert = weights->size();
    const ExpertWeights& source = choices.empty() ? unread : own;
    weights->push_back(source.weights(role, expert));
    if (factors)
      weights->back() = scaled(weights->back(), [all = *factors, expert] { return value_at(all, 0, expert); });
    if (spec.has_mlp_bias) biases->push_back(source.bias(role, expert));
  }
  const auto rows = static_cast<std::uint32_t>(routing.choices.size());
  ops::ExpertProjection part = {.weights = [weights](std::uint32_t expert) { return weights->at(expert); },
                                .result = builder.activation({name, rows, 1, weights->front().columns})};
  if (spec.has_mlp_bias) part.bias = [biases](std::uint32_t expert) { return biases->at(expert); };
  return part;
}

ActivationId add_route(BlockBuilder& builder, const std::string& stage, ops::Route route) {
  route.result = builder.activation({stage, builder[route.logits].rows, 1, route.routing->per_token});
  builder.append({stage, route});
  return route.result;
}

ActivationId add_weighted_sum(BlockBuilder& builder, const std::string& stage, ActivationId input,
                              ActivationId weights) {
  const ActivationId result = builder.activation({stage, builder[weights].rows, 1, builder[input].width});
  builder.append({stage, ops::SumChoices{input, weights, result}});
  return result;
}

BlockBuilder::Part router_part(const BlockBuilder& builder, ActivationId input) {
  const ExpertsSpec& experts = builder.spec().experts.value();
  return builder.part("router", std::string(builder.spec().names.router), input, Pick::all(experts.count),
                      experts.has_router_bias);
}

ActivationId add_routed_and_shared(BlockBuilder& builder, ActivationId normed) {
  const LayerSpec& spec = builder.spec();
  const ExpertsSpec& experts = spec.experts.value();
  const LayerStorage& storage = builder.recipe().storage;
  std::vector<BlockBuilder::Part> parts = {router_part(builder, normed)};
  if (experts.shared_size != 0 && experts.gates_shared) {
    parts.push_back(
        builder.part("shared_logit", fmt::format("{}_gate", spec.names.shared_expert), normed, Pick::all(1), false));
  }
  const std::vector<ActivationId> logits = builder.product("router", normed, parts, storage.router);
  const ActivationId routed = add_experts(builder, normed, logits.front());
  if (experts.shared_size == 0) return routed;
  ActivationId shared =
      add_dense(builder, normed, "shared_", spec.names.shared_expert, experts.shared_size, storage.shared_expert);
  if (experts.gates_shared) {
    const auto always = std::make_shared<const ops::Routing>(
        ops::Routing{.experts = 1, .per_token = 1, .choices = std::vector<std::uint32_t>(builder[normed].rows)});
    const ops::Route route = {
        .logits = logits.back(), .routing = always, .scoring = ops::Scoring::kSigmoid, .normalises = false};
    shared = add_weighted_sum(builder, "shared_scale", shared, add_route(builder, "shared_weight", route));
  }
  return builder.add("shared_sum", routed, shared);
}

/// Gemma 4's form: the MLP, the router and the experts each have a norm of the stream, and both results are normed.
ActivationId add_experts_beside_mlp(BlockBuilder& builder, ActivationId stream, ActivationId normed) {
  const LayerSpec& spec = builder.spec();
  const LayerStorage& storage = builder.recipe().storage;
  ActivationId dense = add_dense(builder, normed, "shared_", spec.names.mlp, spec.mlp_size.value(), storage.mlp);
  dense = builder.norm("post_shared_norm", dense, "post_feedforward_layernorm_1");
  const Matrix gains =
      scaled(builder.weights().gains("router.scale", Pick::all(spec.hidden_size)), 1 / std::sqrt(spec.hidden_size));
  const ActivationId for_router = builder.norm("router_norm", "router_norm", stream, gains, spec.norm_epsilon);
  const ActivationId logits =
      builder.product("router", for_router, {router_part(builder, for_router)}, storage.router).front();
  ActivationId routed = builder.norm("experts_norm", stream, "pre_feedforward_layernorm_2");
  routed = builder.norm("post_experts_norm", add_experts(builder, routed, logits), "post_feedforward_layernorm_2");
  return builder.add("shared_sum", routed, dense);
}

}  // namespace

ops::ActivationId add_experts(BlockBuilder& builder, ops::ActivationId input, ops::ActivationId logits) {
  using enum ExpertWeights::Role;
  const LayerSpec& spec = builder.spec();
  const ExpertsSpec& experts = spec.experts.value();
  const MlpStorage& storage = builder.recipe().storage.experts;
  const std::shared_ptr<const ops::Routing> routing = settled_routing(builder, logits);
  const ActivationId weights = add_route(
      builder, "top_k", {logits, routing, experts.scoring, experts.normalises, static_cast<float>(experts.scale), {}});
  if (experts.weights_inputs) input = add_weighted_sum(builder, "expert_scale", input, weights);
  const ops::ExpertProjection gate = expert_projection(builder, *routing, "gate", kGate);
  const ops::ExpertProjection up = expert_projection(builder, *routing, "up", kUp);
  builder.append({"gate_up_projection", ops::GroupedProduct{input, routing, {gate, up}, storage.gate_up}});
  const ActivationId hidden = builder.gate(gate_stage(spec), "gated", gate.result, up.result, spec.gate_function);
  const ops::ExpertProjection down = expert_projection(builder, *routing, "down_projection", kDown);
  builder.append({"down_projection", ops::GroupedProduct{hidden, routing, {down}, storage.down}});
  return experts.weights_inputs ? down.result : add_weighted_sum(builder, "expert_sum", down.result, weights);
}

ops::ActivationId add_mlp(BlockBuilder& builder, ops::ActivationId stream) {
  const LayerSpec& spec = builder.spec();
  const ActivationId normed =
      builder.norm("mlp_norm", stream, spec.has_post_norms ? "pre_feedforward_layernorm" : "post_attention_layernorm");
  if (!spec.experts)
    return add_dense(builder, normed, "", spec.names.mlp, spec.mlp_size.value(), builder.recipe().storage.mlp);
  return spec.mlp_size ? add_experts_beside_mlp(builder, stream, normed) : add_routed_and_shared(builder, normed);
}

}  // namespace attnsim
