// Lowers the three kinds of product to gemm. Each call replaces the operation's weights by what memory holds of them.
#pragma once

#include <string>

#include "kernels/gpu/operations/device_activations.h"

namespace attnsim {

struct ProductLowering {
  const GpuPlanContext& context;
  const ops::Graph& graph;
  gpu::Program& program;
  DeviceActivations& activations;

  void lower(const std::string& stage, ops::Product& product) const;
  void lower(const std::string& stage, ops::HeadProduct& product) const;
  void lower(const std::string& stage, ops::GroupedProduct& product) const;
};

}  // namespace attnsim
