// Where a block's activations lie in global memory, and the copies that bring one into the form that a kernel reads.
#pragma once

#include <map>
#include <string>
#include <utility>

#include "kernels/gpu/elementwise/row_launch.h"
#include "kernels/workloads/layer/operations.h"

namespace attnsim {

using PlacedActivations = std::map<ops::ActivationId, rowwise::ScaledMatrix>;

class DeviceActivations {
 public:
  /// `largest` has the largest magnitude of each activation, which sets its scale in e4m3. It is empty if they are all
  /// about 1, as they are with random weights.
  DeviceActivations(const ops::Graph& graph, gpu::Program& program, std::map<ops::ActivationId, float> largest);

  /// The activation as it was written.
  const rowwise::ScaledMatrix& operator[](ops::ActivationId id) const { return written_.at(id); }
  const PlacedActivations& placed() const { return written_; }

  /// Adds a buffer for a kernel to write the activation to. A product can read it.
  rowwise::ScaledMatrix place(ops::ActivationId id, gpu::Element element = gpu::Element::kBf16);
  void place_input(const ops::Input& input);
  /// Records that the activation lies in a buffer that is already there.
  void bind(ops::ActivationId id, const DeviceMatrix& matrix) { written_[id] = {matrix}; }

  /// The activation as `element`, in rows that TMA can address. Adds a launch if it is not so already.
  rowwise::ScaledMatrix product_input(ops::ActivationId id, gpu::Element element);
  /// The same with no scale, and no gap between the rows, which must be whole 16 bytes.
  DeviceMatrix dense(ops::ActivationId id, gpu::Element element);

 private:
  rowwise::ScaledMatrix add_buffer(ops::ActivationId id, const std::string& suffix, gpu::Element element);
  void add_copy(ops::ActivationId id, const rowwise::ScaledMatrix& copy);
  float e4m3_scale(ops::ActivationId id) const;

  const ops::Graph& graph_;
  gpu::Program& program_;
  std::map<ops::ActivationId, float> largest_;
  PlacedActivations written_;
  std::map<std::pair<ops::ActivationId, gpu::Element>, rowwise::ScaledMatrix> copies_;
};

}  // namespace attnsim
