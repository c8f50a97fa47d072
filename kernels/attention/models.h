// The attention shapes of well-known models.
#pragma once

#include "kernels/plan/inputs.h"

namespace attnsim {

struct ModelShape {
  std::string name;
  std::uint32_t heads = 0;
  std::uint32_t kv_heads = 0;
  std::uint32_t head_dim = 0;
  std::uint32_t window = 0;  ///< 0 for none.
};

const std::vector<ModelShape>& model_presets();

/// A preset's name, or the path of a Hugging Face config.json. Throws InputError.
ModelShape model_named(const std::string& name, Inputs& inputs);

}  // namespace attnsim
