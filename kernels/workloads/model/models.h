// A language model, from a preset or from any Hugging Face config.json.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/plan/inputs.h"
#include "kernels/plan/settings.h"
#include "kernels/workloads/model/layer_spec.h"

namespace attnsim {

struct Model {
  /// Layers that are all alike.
  struct Kind {
    LayerSpec spec;
    std::vector<std::uint32_t> layers;
  };

  std::string name;
  std::string type;          ///< Its `model_type`; empty if the config has none.
  std::uint32_t layers = 0;  ///< This and the next are 0 if the config does not say.
  std::uint32_t vocabulary = 0;
  bool ties_embedding = false;  ///< The output head has the embedding's weights.
  bool reads_checkpoints = true;
  WeightStorage storage;    ///< As its `quantization_config` has it.
  std::vector<Kind> kinds;  ///< In the order of their first layers.

  /// The kind of the layer that the key `layer_index` names. Throws InputError if the model has no such layer.
  const Kind& kind_of(std::uint32_t layer_index) const;
  /// Of kinds that are equally common, the first.
  const Kind& commonest_kind() const;
  /// Of the first layer that has RoPE.
  double rope_theta() const;
  /// The sizes of its commonest kind of layer, in one line.
  std::string describe() const;
};

std::vector<std::string> model_preset_names();
/// Throws InputError or NotModelled.
Model model_from_config(const std::string& path, std::string_view text);
/// A preset's name, or the path of a config.json or of its folder.
Model model_named(const std::string& name, Inputs& inputs);

/// A config that reads to the same model, without the fields that say where and how it was made.
std::string needed_part_of_config(std::string_view text);

/// Those of `features` that lie in `parts`, that matter to sequences of `keys` keys, and that no given key settles.
std::vector<ModelFeature> unsettled(const std::vector<ModelFeature>& features, const std::vector<ModelPart>& parts,
                                    const Settings& settings, std::uint32_t keys = UINT32_MAX);
/// Throws a NotModelled that names each of the features and then gives `advice`, unless there are none.
void refuse_features(const std::string& model, const std::vector<ModelFeature>& features,
                     const std::string& advice = "");

}  // namespace attnsim
