// What a whole model takes of a chip's memory.
#pragma once

#include <string>
#include <vector>

#include "kernels/workloads/layer/settled_model.h"

namespace attnsim {

struct WeightCount {
  std::uint64_t parameters = 0;
  std::uint64_t active_parameters = 0;  ///< Without the experts that a token does not pick.
  double bytes = 0;
};

/// Of all layers, the embedding, the last norm and the head.
WeightCount weights_of_model(const Model& model, const std::vector<SettledKind>& kinds, const WeightStorage& head,
                             const BlockTarget& target);

MemoryNeeds memory_of_model(const WeightCount& weights, const std::vector<SettledKind>& kinds,
                            const BlockTarget& target);

/// For a model whose weights fit and whose cache does not: the largest batch and the longest sequences that would.
std::vector<std::string> smaller_caches(const MemoryNeeds& memory, const std::vector<SettledKind>& kinds);

/// Of its products and its attention.
double flops_of(const Block& block);

}  // namespace attnsim
