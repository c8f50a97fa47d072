// The small kernels around a layer's experts: top-k, the sort by expert, and the weighted sum.
//
// Addresses may not depend on values, so the choices themselves are settled before the run. These kernels take the time
// of finding and sorting them, and work out their weights from the logits in memory.
#pragma once

#include <string>

#include "kernels/gpu/common/matrix_buffers.h"
#include "kernels/workloads/layer/operations.h"

namespace attnsim::rowwise {

struct TopK {
  ops::Route route;
  DeviceMatrix logits;
  DeviceMatrix weights;  ///< [tokens, per_token]
  gpu::Global choices;   ///< The experts as int32, in the same shape.
};

gpu::Launch top_k_launch(const std::string& name, const TopK& top_k);

/// A counting sort in one CTA. `sorted` gets the number of each choice as an int32, an expert's together.
gpu::Launch sort_launch(const std::string& name, const ops::Routing& routing, gpu::Global choices, gpu::Global sorted);

struct ChoiceSum {
  DeviceMatrix input;    ///< A row for each choice.
  DeviceMatrix weights;  ///< [tokens, per_token]
  DeviceMatrix output;   ///< A row for each token.
};

gpu::Launch choice_sum_launch(const std::string& name, const ChoiceSum& sum);

}  // namespace attnsim::rowwise
