// A block once it is in a GPU's program: where its values lie, and how to judge them after the run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/gpu/operations/cache_append.h"
#include "kernels/gpu/operations/device_activations.h"
#include "kernels/workloads/layer/blocks.h"

namespace attnsim {

/// (first + second) x scale, an addition that the next norm is to do.
struct Addends {
  DeviceMatrix first;
  DeviceMatrix second;
  float scale = 1;
};

struct LoweredBlock {
  Block stored;  ///< Its weights are what memory holds of them.
  BlockTolerances tolerances;
  PlacedActivations activations;
  std::optional<Addends> output_addends;  ///< Of a layer, whose last addition is the next layer's work.
  gpu::Attention attention;
  std::vector<AppendedRows> appended;
  std::string attention_text;  ///< The attention kernel's choices; empty without attention.

  Check check(gpu::World& world) const;
  /// With `report`, raises `unwritten_output` for values that nothing stored.
  Array output(gpu::World& world, bool report) const;
};

}  // namespace attnsim
