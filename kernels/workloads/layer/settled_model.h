// A model as a run's keys change it.
#pragma once

#include <optional>
#include <vector>

#include "kernels/workloads/layer/graph/builder.h"
#include "kernels/workloads/model/models.h"

namespace attnsim {

/// The most new tokens in one step.
inline constexpr std::uint32_t kMostStepTokens = 1U << 16;
inline constexpr std::uint32_t kMostWidth = 1U << 20;

/// One kind of a model's layers.
struct SettledKind {
  LayerRecipe recipe;  ///< With random weights.
  Workload lengths;    ///< The recipe's attention, or for a layer without any just the batch and its lengths.
  std::uint32_t count = 0;
};

class SettledModel {
 public:
  /// The model is the key `model`'s, or else the one whose checkpoint `weights` names.
  SettledModel(Settings& settings, Inputs& inputs);

  const Model& model() const { return model_; }

  /// What stops a layer of that kind, with or without its MLP.
  std::vector<ModelFeature> obstacles(const Model::Kind& kind, bool has_mlp) const;
  /// Whether the config or a key gives each of its sizes.
  bool has_sizes(const Model::Kind& kind) const;

  /// Throws InputError for a size that is missing or out of range.
  SettledKind settle(const Model::Kind& kind, bool has_mlp, WorkloadDefaults defaults = {}) const;
  /// The routed experts alone, of the first kind that has any.
  LayerRecipe settle_experts() const;

  /// From now on, all projections but the router's and the head's have that many bits.
  void assume_bits(std::uint32_t bits) { assumed_bits_ = bits; }
  WeightStorage head_storage() const;

 private:
  LayerSpec with_mlp_keys(LayerSpec spec) const;
  void check_mlp(const LayerSpec& spec) const;
  Workload workload_of(const LayerSpec& spec, WorkloadDefaults defaults) const;
  void settle_attention(const Workload& work, LayerSpec& spec) const;
  LayerRecipe recipe_of(const LayerSpec& spec) const;
  WeightStorage storage_of(std::string_view bits_key, bool is_quantised_in_config) const;

  Settings& settings_;
  Inputs& inputs_;
  Model model_;
  std::optional<std::uint32_t> assumed_bits_;
};

}  // namespace attnsim
