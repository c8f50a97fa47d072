#include "kernels/attention/models.h"

#include <fmt/core.h>

#include "kernels/attention/model_config.h"
#include "models/common/error.h"
#include "models/common/saved_text.h"
#include "models/common/text.h"

namespace attnsim {

const std::vector<ModelShape>& model_presets() {
  static const std::vector<ModelShape> presets = {
      {"llama-3-8b", 32, 8, 128, 4096, 14336, 32, 128256, 5e5, 1e-5},
      {"llama-3-70b", 64, 8, 128, 8192, 28672, 80, 128256, 5e5, 1e-5},
      {"llama-2-7b", 32, 32, 128, 4096, 11008, 32, 32000, 1e4, 1e-5},
      {"qwen2-7b", 28, 4, 128, 3584, 18944, 28, 152064, 1e6, 1e-6, {"biases in the projections"}},
      {"mistral-7b", 32, 8, 128, 4096, 14336, 32, 32768, 1e6, 1e-5}};
  return presets;
}

ModelShape model_named(const std::string& name, Inputs& inputs) {
  if (has_extension(name, ".json")) return model_from_config(name, plain_text(inputs.file(name)));
  std::vector<std::string> names;
  for (const ModelShape& preset : model_presets()) {
    if (preset.name == lowercase(name)) return preset;
    names.push_back(preset.name);
  }
  // A downloaded model is a folder.
  std::string config;
  try {
    config = inputs.file(name + "/config.json");
  } catch (const InputError&) {
    throw InputError(
        fmt::format("unknown model '{}'{} (`attnsim list models` names the presets, or give a config.json)", name,
                    suggestion(name, names)));
  }
  return model_from_config(name + "/config.json", plain_text(config));
}

}  // namespace attnsim
