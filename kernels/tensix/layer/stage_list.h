// Builds a program of stages that pass their results on through DRAM.
#pragma once

#include "kernels/tensix/common/parts.h"
#include "kernels/tensix/gemm/gemm_program.h"
#include "kernels/tensix/layer/device/layer_layout.h"
#include "kernels/workloads/gemm/matrix.h"

namespace attnsim {

/// A bf16 matrix in DRAM, with a row for each sequence.
struct Activation {
  tensix::Buffer buffer;
  std::uint32_t across = 0;  ///< In tiles.

  layer::Operand operand(std::uint32_t first_column = 0) const { return {buffer.address, across, first_column}; }
};

class StageList {
 public:
  /// New buffers go behind those of `placed`.
  StageList(const TensixPlanContext& context, tensix::Program& whole, const tensix::Program& placed,
            std::uint32_t batch);

  /// Gives a buffer its place in DRAM for the whole run.
  tensix::Buffer place(tensix::Buffer buffer);
  Activation place_activation(std::string name, std::uint32_t across);
  /// Starts a stage that may touch only these placed buffers. The reference lasts until the next stage is added.
  tensix::Program& begin(std::string name, std::vector<tensix::Buffer> reads,
                         const std::vector<tensix::Buffer>& writes);
  void add(tensix::Program stage);

  /// Kernels on as many cores as there are units, each with a layer::Run of them.
  tensix::KernelSpec deal(std::uint64_t units) const;
  /// Lays out the last stage's L1, and adds its built-in parts.
  template <typename Arguments>
  void finish(tensix::KernelSpec kernel, const Arguments& arguments,
              std::initializer_list<std::pair<std::string_view, tensix::Unit>> parts);

  Activation norm(const std::string& name, const Activation& input, const Matrix& gains, double epsilon);
  Activation project(const std::string& name, const Activation& input, const Matrix& weights,
                     const GemmOptions& options);
  Activation residual(const std::string& name, const Activation& first, const Activation& second);
  /// SiLU of the left half times the right half.
  Activation gate(const std::string& name, const Activation& halves);

  /// The most times that any projection rounds a sum to bf16.
  std::uint32_t most_roundings() const { return most_roundings_; }
  std::uint32_t tile_rows() const;

 private:
  void finish_with(tensix::KernelSpec kernel, std::initializer_list<std::pair<std::string_view, tensix::Unit>> parts);
  void add_elementwise(const layer::Elementwise& arguments);

  const TensixPlanContext& context_;
  tensix::Program& whole_;
  tensix::Cores grid_;
  std::uint32_t batch_;
  std::uint64_t dram_end_;
  std::uint32_t most_roundings_ = 1;
};

template <typename Arguments>
void StageList::finish(tensix::KernelSpec kernel, const Arguments& arguments,
                       std::initializer_list<std::pair<std::string_view, tensix::Unit>> parts) {
  append_words(kernel.common_arguments, arguments);
  finish_with(std::move(kernel), parts);
}

}  // namespace attnsim
