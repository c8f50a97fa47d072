// The shapes of well-known models, and of any Hugging Face config.json.
#pragma once

#include "kernels/plan/inputs.h"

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
  /// What the real model has and a Llama-style layer lacks, such as "biases in the projections".
  std::vector<std::string> unmodelled;
  std::uint32_t v_head_dim = 0;  ///< 0 if it is `head_dim`.
  std::uint32_t window = 0;      ///< 0 for none.
  bool values_are_keys = false;
  bool alters_scores = false;  ///< By soft-capping, sinks or ALiBi.
};

const std::vector<ModelShape>& model_presets();

/// A preset's name, or the path of a Hugging Face config.json. Throws InputError.
ModelShape model_named(const std::string& name, Inputs& inputs);

}  // namespace attnsim
