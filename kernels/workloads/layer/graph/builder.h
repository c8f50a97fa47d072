// Makes a block's list of operations from a layer's description.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/workloads/layer/blocks.h"
#include "kernels/workloads/layer/graph/routing.h"
#include "kernels/workloads/layer/graph/weight_source.h"
#include "kernels/workloads/model/layer_spec.h"

namespace attnsim {

/// How the two products of a gated MLP store their weights.
struct MlpStorage {
  WeightStorage gate_up;
  WeightStorage down;
};

struct LayerStorage {
  WeightStorage attention;
  MlpStorage mlp;
  MlpStorage shared_expert;
  MlpStorage experts;
  WeightStorage router;
};

/// One layer, with all that the keys have settled.
struct LayerRecipe {
  LayerSpec spec;  ///< Every size in it is set.
  LayerStorage storage;
  RoutingRule routing;
  WeightSource weights;
  std::optional<Workload> attention;  ///< If the layer has any.
};

/// Some tokens as a layer receives them.
struct Tokens {
  Matrix values;  ///< [tokens, hidden_size]
  std::vector<std::uint32_t> positions;
  std::optional<Matrix> embedding = std::nullopt;  ///< For a layer that has its own; else that is random.
};

Block layer_block(const LayerRecipe& recipe, const Tokens& tokens);
/// The routed experts alone, from the router's logits to the weighted sum.
Block experts_block(const LayerRecipe& recipe, const Matrix& tokens, const Matrix& logits);
/// The last norm and the output head.
Block head_block(const LayerRecipe& recipe, const Matrix& tokens, std::uint32_t vocabulary,
                 const WeightStorage& storage);

/// Adds operations to a block. Each call returns the activations that its operation writes.
class BlockBuilder {
 public:
  using Id = ops::ActivationId;

  /// A Projection whose result is yet to be added.
  struct Part {
    std::string name;
    Matrix weights;
    std::optional<Matrix> bias = std::nullopt;
    std::uint32_t heads = 1;
  };

  explicit BlockBuilder(const LayerRecipe& recipe) : recipe_(recipe) { block_.attention = recipe.attention; }

  const LayerRecipe& recipe() const { return recipe_; }
  const LayerSpec& spec() const { return recipe_.spec; }
  const WeightSource& weights() const { return recipe_.weights; }
  Block& block() { return block_; }
  const ops::Activation& operator[](Id id) const { return block_.graph[id]; }

  Id activation(ops::Activation activation);
  /// With the rows, heads and width of `model`.
  Id activation_like(Id model, const std::string& name);
  void append(ops::Operation operation) { block_.graph.operations.push_back(std::move(operation)); }

  Id input(const std::string& name, const Matrix& values);
  Id norm(const std::string& stage, const std::string& name, Id input, const Matrix& gains, double epsilon);
  /// Of whole rows, with the gains of that module. The stage also names the result.
  Id norm(const std::string& stage, Id input, std::string_view module);
  /// The projection by a linear module.
  Part part(const std::string& name, const std::string& module, Id input, const Pick& outputs, bool has_bias,
            std::uint32_t heads = 1) const;
  std::vector<Id> product(const std::string& stage, Id input, const std::vector<Part>& parts,
                          const WeightStorage& storage);
  /// The projection whose result goes on to the residual stream, so it takes the layer's `residual_scale`.
  Id last_product(const std::string& stage, Id input, Part part, const WeightStorage& storage);
  Id gate(const std::string& stage, const std::string& name, Id gate, Id up, ops::GateFunction function);
  Id add(const std::string& stage, Id first, Id second, float scale = 1);

 private:
  const LayerRecipe& recipe_;
  Block block_;
};

/// Each returns what it adds to the residual stream, before any norm of that.
ops::ActivationId add_attention(BlockBuilder& builder, ops::ActivationId stream,
                                const std::vector<std::uint32_t>& positions);
ops::ActivationId add_mlp(BlockBuilder& builder, ops::ActivationId stream);
/// The routed experts.
ops::ActivationId add_experts(BlockBuilder& builder, ops::ActivationId input, ops::ActivationId logits);

}  // namespace attnsim
