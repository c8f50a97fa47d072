// The shapes of well-known models, and of any Hugging Face config.json.
#pragma once

#include "kernels/plan/inputs.h"
#include "kernels/plan/settings.h"
#include "kernels/workloads/model/model_features.h"

namespace attnsim {

struct ModelShape {
  std::string name;
  std::uint32_t heads = 0;
  std::uint32_t kv_heads = 0;
  std::uint32_t head_dim = 0;
  /// This and the next three are 0 if a config does not say.
  std::uint32_t hidden_size = 0;
  std::uint32_t mlp_size = 0;
  std::uint32_t layers = 0;
  std::uint32_t vocabulary = 0;
  double rope_theta = 1e4;
  double norm_epsilon = 1e-5;
  std::vector<ModelFeature> features;  ///< What the real model has and a Llama-style layer lacks.
  std::uint32_t v_head_dim = 0;        ///< 0 if it is `head_dim`.
  std::uint32_t window = 0;            ///< Of the first layer; 0 for none.

  void add(const ModelFeature& feature);
  /// The features in those parts that matter to sequences of `keys` keys, and that no key of `settings` settles.
  std::vector<ModelFeature> unsettled(const std::vector<ModelPart>& parts, Settings& settings,
                                      std::uint32_t keys) const;
};

const std::vector<ModelShape>& model_presets();
std::vector<std::string> model_preset_names();

/// A preset's name, or the path of a Hugging Face config.json. Throws InputError.
ModelShape model_named(const std::string& name, Inputs& inputs);

/// Throws a NotModelled that names each of the features, unless there are none.
void refuse_features(const std::string& model, const std::vector<ModelFeature>& features);

}  // namespace attnsim
