// What one layer of a language model consists of. A family of models fills this in from a config.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/workloads/layer/operations.h"
#include "kernels/workloads/model/model_features.h"
#include "kernels/workloads/model/rope.h"

namespace attnsim {

/// RMSNorm of each head's query and key, before RoPE.
enum class HeadNorm : std::uint8_t { kNone, kLearned, kWithoutGains };

/// The cache holds one compressed row a token: `v_head_dim` latent columns, and then the columns that RoPE turns.
struct LatentSpec {
  std::uint32_t query_rank = 0;  ///< Of the queries' first projection; 0 if they have only one.
  std::uint32_t plain_dim = 0;   ///< The columns of an expanded query or key that RoPE leaves alone.
  std::uint32_t value_dim = 0;   ///< Of an expanded value.

  bool operator==(const LatentSpec&) const = default;
};

/// A factor on the queries that grows with their position: 1 + slope x ln(1 + floor((position + offset) / period)).
struct QueryTemperature {
  double slope = 0;
  std::uint32_t period = 1;
  std::uint32_t offset = 0;

  bool operator==(const QueryTemperature&) const = default;
};

struct AttentionSpec {
  std::uint32_t heads = 0;
  std::uint32_t kv_heads = 0;
  std::uint32_t head_dim = 0;
  std::uint32_t v_head_dim = 0;  ///< 0 if it is `head_dim`.
  std::uint32_t window = 0;      ///< This and the next three are as in Workload.
  std::uint32_t chunk = 0;
  double score_scale = 0;
  double soft_cap = 0;
  bool has_sinks = false;
  bool has_qkv_bias = false;
  bool has_output_bias = false;
  HeadNorm head_norm = HeadNorm::kNone;
  bool norms_values = false;     ///< Without gains.
  bool projects_values = true;   ///< Otherwise they start from the keys' projection.
  bool has_output_gate = false;  ///< Each head of the queries' projection is followed by that head's gate.
  bool shares_cache = false;     ///< It makes no keys or values, and attends to an earlier layer's.
  std::optional<RopeSpec> rope;
  QueryTemperature temperature;
  std::optional<LatentSpec> latent;

  bool operator==(const AttentionSpec&) const = default;
};

/// How the router picks experts from their scores.
struct Selection {
  std::uint32_t groups = 1;  ///< Of neighbouring experts. A token picks only within its `kept_groups` best.
  std::uint32_t kept_groups = 1;
  std::uint32_t scores_of_group = 1;  ///< A group is as good as the sum of this many of its best scores.
  bool has_bias = false;              ///< It moves the choice, and not the weights.

  bool operator==(const Selection&) const = default;
};

struct ExpertsSpec {
  std::uint32_t count = 0;
  std::uint32_t per_token = 0;
  std::uint32_t size = 0;
  std::uint32_t shared_size = 0;  ///< Of an MLP that every token passes through as well; 0 for none.
  bool gates_shared = false;      ///< Its result is scaled by the sigmoid of one more logit.
  ops::Scoring scoring = ops::Scoring::kSoftmax;
  bool normalises = true;
  double scale = 1;
  Selection selection;
  bool has_router_bias = false;
  bool weights_inputs = false;  ///< A choice's weight scales what goes into the expert, and not what comes out.
  bool interleaves = false;     ///< A checkpoint has gate and up in alternate columns.

  bool operator==(const ExpertsSpec&) const = default;
};

/// An embedding of the tokens for this layer alone. After the MLP, it is gated by the residual stream and added to it.
struct LayerEmbedding {
  std::uint32_t size = 0;
  std::uint32_t vocabulary = 0;

  bool operator==(const LayerEmbedding&) const = default;
};

/// The names of a layer's modules in a checkpoint.
struct ModuleNames {
  std::string_view attention_norm = "input_layernorm";
  std::string_view attention = "self_attn";
  std::string_view mlp = "mlp";
  std::string_view router = "mlp.gate";
  std::string_view experts = "mlp.experts";
  std::string_view shared_expert = "mlp.shared_experts";
  std::string_view gate = "gate_proj";
  std::string_view up = "up_proj";
  std::string_view down = "down_proj";

  bool operator==(const ModuleNames&) const = default;
};

/// The parts whose weights the config's quantisation covers. The router's never are.
struct QuantisedParts {
  bool attention = true;
  bool mlp = true;
  bool shared_expert = true;
  bool experts = true;

  bool operator==(const QuantisedParts&) const = default;
};

struct LayerSpec {
  std::uint32_t hidden_size = 0;  ///< 0 if the config does not say.
  std::optional<AttentionSpec> attention;
  /// Of the dense MLP, and 0 if the config does not say. Beside experts, each of the two has its own norms.
  std::optional<std::uint32_t> mlp_size;
  std::optional<ExpertsSpec> experts;
  std::optional<LayerEmbedding> embedding;
  ops::GateFunction gate_function = ops::GateFunction::kSilu;
  float gate_limit = 0;
  bool has_mlp_bias = false;
  double norm_epsilon = 1e-5;
  float gain_offset = 0;          ///< A norm's gains are its stored weights plus this.
  bool has_post_norms = false;    ///< Of attention's and the MLP's results, before they join the residual stream.
  double residual_scale = 1;      ///< On those results.
  bool has_output_scale = false;  ///< A learned factor on the layer's output.
  ModuleNames names;
  QuantisedParts quantised;
  std::vector<ModelFeature> unmodelled;  ///< What the real layer has beyond all this.

  void add_unmodelled(const ModelFeature& feature);
  bool operator==(const LayerSpec&) const = default;
};

}  // namespace attnsim
