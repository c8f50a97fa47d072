// The lines in which a run's summary describes its layers.
#pragma once

#include <string>
#include <vector>

#include "kernels/workloads/layer/settled_model.h"

namespace attnsim {

/// A short name for each of the model's kinds of layer, from what tells them apart: "sliding", "full_experts".
std::vector<std::string> kind_names(const Model& model);

/// The layer's attention, with a line end.
std::string lengths_line(const SettledKind& kind);
/// The hidden size, the MLP, and the experts with how many of them the batch reaches.
std::string mlp_text(const LayerRecipe& recipe, const ops::Graph& graph);
/// Both of those for one kind of layer in a step, after a line end.
std::string step_lines(const std::string& name, const SettledKind& kind, const ops::Graph& graph);
/// The formats of the projections' weights, and what the config has if it is quantised.
std::string weights_text(const std::vector<Block>& blocks, const WeightStorage& of_config, const BlockTarget& target);
/// After a line end; empty if there are no names.
std::string missing_line(const std::vector<std::string>& names);

}  // namespace attnsim
