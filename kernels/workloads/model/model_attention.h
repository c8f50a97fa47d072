// From a model's layers to the attention that a kernel is to run.
#pragma once

#include <cstdint>
#include <string>

#include "kernels/workloads/attention/workload.h"
#include "kernels/workloads/model/models.h"

namespace attnsim {

/// A given `window` says which keys a query sees, and so replaces the layer's chunks.
ModelAttention attention_of_layer(const std::string& model, const AttentionSpec& attention, const Settings& settings);

/// For a kernel that runs attention alone, on sequences of at most `keys` keys: that of the layer `layer_index`, or
/// else the one that all the model's layers have. Throws NotModelled if they differ, or for what else bears on
/// attention.
AttentionSpec attention_to_run(const Model& model, Settings& settings, std::uint32_t keys);

}  // namespace attnsim
