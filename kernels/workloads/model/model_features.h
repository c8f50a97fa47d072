// What attnsim knows of language models: the model types and config fields that it understands, and what each of them
// asks for beyond a Llama-style layer. A type or a field that is not listed here is refused.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace attnsim {

/// Where a feature lies, which decides the runs that it stops.
enum class ModelPart : std::uint8_t {
  kDetail,     ///< Costs next to no time. A layer runs, and names it.
  kMlp,        ///< Stops a layer, unless that leaves out its MLP.
  kWeights,    ///< Stops a layer. Once a key settles it, the layer is the model's.
  kLayer,      ///< Stops a layer.
  kAttention,  ///< Stops attention kernels too.
};

/// Something that a model has and the simulated layer lacks.
struct ModelFeature {
  std::string name;
  ModelPart part;
  std::string_view settled_by = {};  ///< A key by which the user says what to simulate in its place.
  std::uint32_t beyond_keys = 0;     ///< It makes no difference to sequences of at most this many keys.

  bool operator==(const ModelFeature&) const = default;
};

/// Features that the config reader works out from values, and that some model types always have.
namespace model_feature {
inline const ModelFeature kBiases = {"biases in the projections", ModelPart::kDetail};
inline const ModelFeature kScaledRope = {"scaling of RoPE's frequencies", ModelPart::kDetail};
inline const ModelFeature kPartialRope = {"RoPE on only some columns or layers", ModelPart::kDetail};
inline const ModelFeature kOtherActivation = {"an activation other than SiLU", ModelPart::kMlp};
inline const ModelFeature kQuantised = {"quantised weights", ModelPart::kWeights, "weight_bits"};
inline const ModelFeature kMixedLayers = {"layers of several kinds", ModelPart::kLayer};
inline const ModelFeature kPostNorms = {"norms after attention and after the MLP", ModelPart::kLayer};
inline const ModelFeature kIndexer = {"the indexer of sparse attention", ModelPart::kLayer};
inline const ModelFeature kMultipliers = {"multipliers of the residual or other activations", ModelPart::kLayer};
inline const ModelFeature kRecurrent = {"state-space, convolution or linear-attention layers", ModelPart::kLayer};
inline const ModelFeature kMixedWindows = {"a mix of layers with and without a sliding window", ModelPart::kAttention,
                                           "window"};
inline const ModelFeature kMixedHeads = {"a mix of layers with different heads", ModelPart::kAttention, "kv_heads"};
inline const ModelFeature kScoreScale = {"an attention multiplier other than 1 / sqrt(head_dim)",
                                         ModelPart::kAttention};
}  // namespace model_feature

struct ModelFamily {
  std::string_view types;  ///< Values of `model_type`, apart by spaces.
  /// What these types have although no field of their configs says so.
  std::vector<ModelFeature> features = {};
  /// A JSON object of the fields that a nested config leaves out when they have these values.
  std::string_view nested_defaults = "{}";
};

/// Null for a type that is not understood. Underscores and hyphens in `type` do not count.
const ModelFamily* family_of_type(std::string_view type);

/// The feature that a config asks for by setting this field, or null.
const ModelFeature* feature_of_field(const std::string& field);

/// Whether the field is known to change nothing in a layer's work.
bool is_harmless_field(const std::string& field);

}  // namespace attnsim
