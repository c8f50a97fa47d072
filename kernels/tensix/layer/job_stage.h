// Builds a stage whose cores work through lists of jobs. device/job_layout.h says what a job is.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "kernels/tensix/layer/device/job_layout.h"
#include "kernels/tensix/layer/stage_list.h"

namespace attnsim {

struct TileJob {
  std::array<layer::Fetch, layer::kInputs> inputs{};  ///< One with a count of 0 is unused.
  std::uint32_t steps = 1;
  std::uint32_t rows = 1;
  std::uint32_t columns = 1;
  std::vector<layer::Store> stores;

  /// Where a row of the job's block goes: to consecutive tiles of an operand, from `tile` on.
  struct Target {
    std::uint32_t operand;
    std::uint32_t tile;
    std::uint32_t block_row = 0;
  };
  /// Adds stores of whole tiles, or of `count` rows of each.
  void store(const Target& target, std::uint32_t source_row = 0, std::uint32_t target_row = 0,
             std::uint32_t count = kTileSide);
};

using TileJobs = std::vector<TileJob>;

class JobStage {
 public:
  /// `compute` names a file of device/, as "norm" does compute_norm.cpp.
  JobStage(StageList& stages, std::string name, std::string compute);

  /// Each takes a placed buffer, and returns its number as an operand.
  std::uint32_t reads(const tensix::Buffer& buffer, std::uint32_t across = 0);
  std::uint32_t writes(const tensix::Buffer& buffer);
  /// Declares an input, each of whose fetches pushes `tiles`.
  void input(layer::Cb index, std::string name, std::uint32_t tiles, TileFormat format = {});
  void scratch(layer::Cb index, std::string name, std::uint32_t tiles, TileFormat format = {});

  template <typename Parameters>
  void set_parameters(const Parameters& parameters) {
    static_assert(sizeof(parameters) <= sizeof(arguments_.parameters));
    std::memcpy(arguments_.parameters.data(), &parameters, sizeof(parameters));
  }

  /// How many tiles a job should take of `tiles` in all, so that every core has work.
  std::uint32_t tiles_per_job(std::uint64_t tiles, std::uint32_t most) const;
  /// Each adds the stage to the list. The first deals the jobs evenly over `cores`, the second keeps each unit's jobs
  /// on one core, and the third takes the jobs of the first cores as they are.
  void run(TileJobs jobs);
  void run_units(std::vector<TileJobs> units);
  void run_on_cores(const std::vector<TileJobs>& lists);

  tensix::Cores cores;                          ///< The grid, by default.
  std::vector<std::uint32_t> request_channels;  ///< For each core's reads, if not the usual one.
  /// These stages' arithmetic takes little time, so by default it is exact.
  tensix::ComputeConfig config = {.fidelity = Fidelity::kHiFi4, .fp32_dst = true};
  TileFormat out_format;
  std::string writer = "writer";
  std::uint32_t semaphores = 0;
  std::vector<std::vector<std::uint32_t>> more_arguments;  ///< Behind each core's layer::JobList, if there are any.

 private:
  std::uint32_t add_operand(const tensix::Buffer& buffer, std::uint32_t across);
  void add_circular_buffers(tensix::Program& stage, const tensix::Cores& busy) const;

  StageList& stages_;
  std::string name_;
  std::string compute_;
  layer::Stage arguments_{};
  std::vector<layer::Operand> operands_;
  std::vector<tensix::Buffer> reads_;
  std::vector<tensix::Buffer> writes_;
  std::vector<tensix::CircularBufferSpec> circular_buffers_;
};

/// Calls `action(first, count)` for runs of at most `most` that cover 0 to `total`.
template <typename Action>
void for_each_strip(std::uint32_t total, std::uint32_t most, Action action) {
  for (std::uint32_t first = 0; first < total; first += most) action(first, std::min(most, total - first));
}

}  // namespace attnsim
