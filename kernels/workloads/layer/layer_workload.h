// One decode step of a Llama-style layer, on any chip. Each sequence has one new token, at position kv_len - 1.
#pragma once

#include "kernels/plan/outline.h"
#include "kernels/workloads/attention/workload.h"
#include "kernels/workloads/gemm/gemm_workload.h"
#include "kernels/workloads/layer/blocks.h"

namespace attnsim {

/// The names of the stages, in order. A chip may add stages of its own between them.
namespace layer_stage {
inline constexpr const char* kAttentionNorm = "attention_norm";
inline constexpr const char* kQkv = "qkv_projection";
inline constexpr const char* kRope = "rope";
inline constexpr const char* kAppend = "kv_append";
inline constexpr const char* kAttention = "attention";
inline constexpr const char* kOutput = "output_projection";
inline constexpr const char* kAttentionResidual = "attention_residual";
inline constexpr const char* kMlpNorm = "mlp_norm";
inline constexpr const char* kGateUp = "gate_up_projection";
inline constexpr const char* kActivation = "silu_gate";
inline constexpr const char* kDown = "down_projection";
inline constexpr const char* kMlpResidual = "mlp_residual";
}  // namespace layer_stage

/// Each is [inputs, outputs], with the heads side by side.
struct LayerWeights {
  Matrix query;
  Matrix key;
  Matrix value;
  Matrix output;
  Matrix gate;
  Matrix up;
  Matrix down;

  LayerWeights mapped(const std::function<Matrix(const Matrix&)>& change) const;
};

struct ModelShape {
  std::string name;
  std::uint32_t hidden_size = 0;
  std::uint32_t mlp_size = 0;
  std::uint32_t layers = 0;
  double rope_theta = 0;
  double norm_epsilon = 0;
};

struct LayerWorkload {
  ModelShape model;  ///< With `hidden_size` and `mlp_size` as the keys set them.
  /// The shape and the cache before the step: what it holds at the new token's position is stale. `query` is unused.
  Workload attention;
  bool has_mlp = true;
  WeightStorage storage;
  Matrix input;            ///< [batch, hidden_size]. This and all that follow are exact in bf16.
  Matrix attention_gains;  ///< [1, hidden_size], of the first RMSNorm.
  Matrix mlp_gains;
  LayerWeights weights;

  /// For the workload of its attention, whose queries come from the projection.
  static WorkloadDefaults attention_defaults() { return {.probes = Probes::Options{.is_key_only = true}}; }
  /// Throws InputError.
  static LayerWorkload from(Settings& settings, Inputs& inputs);

  /// RoPE turns columns 2 x `pair` and the next of each head of a sequence by this angle.
  double rope_angle(std::uint32_t sequence, std::uint32_t pair) const;
  Throughput throughput() const;
  /// Of the projections and the attention.
  double flops() const;
  /// Its last line names what the model has and the layer lacks, if anything.
  std::string describe() const;
};

}  // namespace attnsim
