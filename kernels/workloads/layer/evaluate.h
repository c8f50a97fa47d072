// What each operation computes, in fp32 with Eigen. It shares no arithmetic with the chips' models.
#pragma once

#include <map>

#include "kernels/workloads/layer/blocks.h"

namespace attnsim {

/// Each is [rows, columns].
using Activations = std::map<ops::ActivationId, Array>;

/// Adds the results of an operation other than Append and Attend. The inputs may hold several versions of their rows,
/// one after another, and the results then do too: weights are read only once for all.
void evaluate_operation(const ops::Graph& graph, const ops::Operation& operation, Activations& values);

/// All the activations of a block.
Activations evaluate_block(const Block& block);

float gated(const ops::Gate& gate, float gate_value, float up_value);
/// Turns [tokens, experts] logits into scores.
Array expert_scores(Array logits, ops::Scoring scoring);

/// Between [tokens, heads x v_head_dim] and the shape of attention's output.
Array as_attention_output(const Workload& work, const Array& rows);
Array as_token_rows(const Workload& work, const Array& output);

}  // namespace attnsim
