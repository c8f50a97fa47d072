#include "kernels/workloads/layer/graph/builder.h"

#include <utility>

namespace attnsim {

using ops::ActivationId;

namespace {

/// Returns what the layer's own embedding of the tokens adds to the residual stream.
ActivationId add_layer_embedding(BlockBuilder& builder, ActivationId stream, const Tokens& tokens) {
  const LayerSpec& spec = builder.spec();
  const std::uint32_t size = spec.embedding.value().size;
  const MlpStorage& storage = builder.recipe().storage.mlp;
  const auto project = [&](const std::string& name, const std::string& module, ActivationId input, std::uint32_t width,
                           const WeightStorage& format) {
    return builder.product(name, input, {builder.part(name, module, input, Pick::all(width), false)}, format).front();
  };
  const ActivationId embedding =
      builder.input("embedding", tokens.embedding.value_or(Matrix::random(1, tokens.values.rows, size)));
  const ActivationId gate = project("embedding_gate_projection", "per_layer_input_gate", stream, size, storage.gate_up);
  const ActivationId gated = builder.gate("embedding_gate", "gated_embedding", gate, embedding, spec.gate_function);
  const ActivationId wide =
      project("embedding_projection", "per_layer_projection", gated, spec.hidden_size, storage.down);
  return builder.norm("post_embedding_norm", wide, "post_per_layer_input_norm");
}

}  // namespace

ActivationId BlockBuilder::activation(ops::Activation activation) {
  block_.graph.activations.push_back(std::move(activation));
  return block_.graph.output = static_cast<ActivationId>(block_.graph.activations.size() - 1);
}

ActivationId BlockBuilder::activation_like(ActivationId model, const std::string& name) {
  ops::Activation copy = (*this)[model];
  copy.name = name;
  return activation(copy);
}

ActivationId BlockBuilder::input(const std::string& name, const Matrix& values) {
  block_.graph.inputs.push_back({activation({name, values.rows, 1, values.columns}), values});
  return block_.graph.inputs.back().id;
}

ActivationId BlockBuilder::norm(const std::string& stage, const std::string& name, ActivationId input,
                                const Matrix& gains, double epsilon) {
  const ActivationId result = activation_like(input, name);
  append({stage, ops::Norm{input, gains, epsilon, result}});
  return result;
}

ActivationId BlockBuilder::norm(const std::string& stage, ActivationId input, std::string_view module) {
  const Matrix gains =
      weights().gains(std::string(module) + ".weight", Pick::all((*this)[input].width), spec().gain_offset);
  return norm(stage, stage, input, gains, spec().norm_epsilon);
}

BlockBuilder::Part BlockBuilder::part(const std::string& name, const std::string& module, ActivationId input,
                                      const Pick& outputs, bool has_bias, std::uint32_t heads) const {
  Part part = {.name = name, .weights = weights().linear(module, (*this)[input].columns(), outputs), .heads = heads};
  if (has_bias) part.bias = weights().terms({module + ".bias"}, outputs);
  return part;
}

std::vector<ActivationId> BlockBuilder::product(const std::string& stage, ActivationId input,
                                                const std::vector<Part>& parts, const WeightStorage& storage) {
  ops::Product product = {.input = input, .storage = storage};
  for (const Part& part : parts) {
    const ActivationId result =
        activation({part.name, (*this)[input].rows, part.heads, part.weights.columns / part.heads});
    product.parts.push_back({part.weights, part.bias, result});
  }
  append({stage, product});
  return results_of(block_.graph.operations.back());
}

ActivationId BlockBuilder::last_product(const std::string& stage, ActivationId input, Part part,
                                        const WeightStorage& storage) {
  part.weights = scaled(part.weights, spec().residual_scale);
  if (part.bias) part.bias = scaled(*part.bias, spec().residual_scale);
  return product(stage, input, {part}, storage).front();
}

ActivationId BlockBuilder::gate(const std::string& stage, const std::string& name, ActivationId gate, ActivationId up,
                                ops::GateFunction function) {
  const ActivationId result = activation_like(up, name);
  append({stage, ops::Gate{gate, up, function, spec().gate_limit, result}});
  return result;
}

ActivationId BlockBuilder::add(const std::string& stage, ActivationId first, ActivationId second, float scale) {
  const ActivationId result = activation_like(first, stage);
  append({stage, ops::Add{first, second, scale, result}});
  return result;
}

Block layer_block(const LayerRecipe& recipe, const Tokens& tokens) {
  const LayerSpec& spec = recipe.spec;
  BlockBuilder builder(recipe);
  ActivationId stream = builder.input("input", tokens.values);
  if (spec.attention) {
    ActivationId result = add_attention(builder, stream, tokens.positions);
    if (spec.has_post_norms) result = builder.norm("post_attention_norm", result, "post_attention_layernorm");
    stream = builder.add("attention_residual", stream, result);
  }
  if (spec.mlp_size || spec.experts) {
    ActivationId result = add_mlp(builder, stream);
    if (spec.has_post_norms) result = builder.norm("post_mlp_norm", result, "post_feedforward_layernorm");
    const float scale = spec.has_output_scale ? value_at(recipe.weights.gains("layer_scalar", Pick::all(1)), 0, 0) : 1;
    stream = builder.add("mlp_residual", stream, result, spec.embedding ? 1 : scale);
    if (spec.embedding) builder.add("embedding_residual", stream, add_layer_embedding(builder, stream, tokens), scale);
  }
  return builder.block();
}

Block experts_block(const LayerRecipe& recipe, const Matrix& tokens, const Matrix& logits) {
  BlockBuilder builder(recipe);
  const ActivationId input = builder.input("input", tokens);
  add_experts(builder, input, builder.input("router", logits));
  return builder.block();
}

Block head_block(const LayerRecipe& recipe, const Matrix& tokens, std::uint32_t vocabulary,
                 const WeightStorage& storage) {
  BlockBuilder builder(recipe);
  const ActivationId normed = builder.norm("norm", builder.input("input", tokens), "norm");
  builder.product("projection", normed, {builder.part("logits", "lm_head", normed, Pick::all(vocabulary), false)},
                  storage);
  builder.block().attention.reset();
  return builder.block();
}

}  // namespace attnsim
