// A family of language models. Each file families/NAME.cpp defines `std::vector<ModelFamily> NAME_families()`, and the
// build adds those to `all_model_families()`. Types, fields and defaults are those of Hugging Face's transformers.
#pragma once

#include <string_view>
#include <vector>

#include "kernels/workloads/model/config_fields.h"
#include "kernels/workloads/model/layer_spec.h"

namespace attnsim {

struct ModelFamily {
  std::string_view types;  ///< Values of `model_type`, apart by spaces.
  /// Turns the config's selected layer, as `common_layer` has read it, into the family's. Null if it is that already.
  void (*describe)(ConfigFields& config, LayerSpec& layer) = nullptr;
  /// A JSON object of the values that fields have when a config leaves them out.
  std::string_view defaults = "{}";
  /// The same for the sizes, which only a nested config leaves out.
  std::string_view nested_defaults = "{}";
  /// What these types have although no field of their configs says so, and attnsim does not model.
  std::vector<ModelFeature> unmodelled = {};
  bool reads_checkpoints = true;
};

const std::vector<ModelFamily>& all_model_families();

/// The selected layer as a Llama's, with all that the fields which families have in common add to that. It has
/// attention and a dense MLP.
LayerSpec common_layer(ConfigFields& config);

/// Sets the layer's RoPE from `rope_parameters` or the older fields. `layer_type` is such as "full_attention".
void read_rope(ConfigFields& config, std::string_view layer_type, LayerSpec& layer);

/// Replaces the layer's dense MLP, unless there are no experts.
void use_experts(LayerSpec& layer, const ExpertsSpec& experts);

/// For a layer that has something else than attention.
void make_recurrent(LayerSpec& layer);

}  // namespace attnsim
