// The layer as the textbook has it, and the check of a chip's run against that.
#pragma once

#include "kernels/workloads/attention/check/precision.h"
#include "kernels/workloads/layer/layer_workload.h"

namespace attnsim {

/// What a run left in memory. Each is [batch, width], with the heads side by side.
struct LayerValues {
  Array queries;  ///< After RoPE.
  Array keys;     ///< The rows appended to the cache, read back from it.
  Array values;
  Array attended;
  Array projected;  ///< Before its residual, which would hide its errors.
  Array down;       ///< Likewise. Empty without the MLP.
  Array output;
};

struct LayerTolerances {
  double projection = 0;  ///< Of a norm and one product.
  double cache = 0;       ///< What rounding to the cache's format adds to that.
  Precision attention;    ///< Of the attention kernel, whose tolerance is worked out from it.
};

/// Computes the layer from its input with Eigen, and compares each of `run`'s values. `stored` are the weights as
/// memory holds them. Attention is judged on the run's own queries and appended rows, and what follows on the run's own
/// attention, each once it has been checked.
/// The error is that of the output; a failure names the first stage that is wrong.
Check check_layer(const LayerWorkload& layer, const LayerWeights& stored, const LayerValues& run,
                  const LayerTolerances& tolerances);

}  // namespace attnsim
