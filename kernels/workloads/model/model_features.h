// What a language model may have that attnsim does not model, and the config fields that ask for it. A field that no
// reader understands and that is not listed here is refused.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace attnsim {

/// Where a feature lies, which decides the runs that it stops.
enum class ModelPart : std::uint8_t {
  kDetail,     ///< Costs next to no time. A layer runs with random weights, and names it.
  kMlp,        ///< Stops a layer, unless that leaves out its MLP.
  kWeights,    ///< Stops a layer. Once a key settles it, the layer is the model's.
  kLayer,      ///< Stops a layer, but not its experts alone.
  kAttention,  ///< Stops attention kernels too.
  kUnknown,    ///< Stops every run.
};

/// Something that a model has and the simulated layer lacks.
struct ModelFeature {
  std::string name;
  ModelPart part;
  std::string_view settled_by = {};  ///< A key by which the user says what to simulate in its place.
  std::uint32_t beyond_keys = 0;     ///< It makes no difference to sequences of at most this many keys.

  bool operator==(const ModelFeature&) const = default;
};

namespace model_feature {
inline const ModelFeature kOtherRope = {"a variant of RoPE", ModelPart::kDetail};
inline const ModelFeature kOtherHeadNorms = {"a variant of the norms of queries and keys", ModelPart::kDetail};
inline const ModelFeature kOtherExperts = {"experts with a router of another kind", ModelPart::kMlp};
inline const ModelFeature kOtherActivation = {"an activation other than SiLU or GeLU", ModelPart::kMlp};
inline const ModelFeature kUngated = {"an MLP without a gate", ModelPart::kMlp};
inline const ModelFeature kQuantised = {"quantised weights", ModelPart::kWeights, "weight_bits"};
inline const ModelFeature kOtherNorms = {"norms in other places", ModelPart::kLayer};
inline const ModelFeature kParallel = {"attention and the MLP in parallel", ModelPart::kLayer};
inline const ModelFeature kIndexer = {"the indexer of sparse attention", ModelPart::kLayer};
inline const ModelFeature kOtherLatent = {"a variant of the projections of latent attention", ModelPart::kLayer};
inline const ModelFeature kRecurrent = {"state-space, convolution or linear-attention layers", ModelPart::kLayer};
inline const ModelFeature kMixedHeads = {"a mix of layers with different heads", ModelPart::kAttention, "kv_heads"};
inline const ModelFeature kAlibi = {"ALiBi", ModelPart::kAttention};
}  // namespace model_feature

/// The feature that a config asks for by setting this field, if no reader has understood it; or null.
const ModelFeature* feature_of_field(const std::string& field);

/// Whether the field is known to change nothing in a layer's work, if no reader has asked for it.
bool is_harmless_field(const std::string& field);

/// `patterns` are a shell's, apart by spaces.
bool matches_any(std::string_view patterns, const std::string& name);

}  // namespace attnsim
