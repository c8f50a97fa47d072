// Where the time of a GPU run went.
#pragma once

#include "models/gpu/statistics.h"
#include "sim/result/result.h"

namespace attnsim {

struct GpuProfile final : Profile {
  gpu::ChipSpec spec;
  gpu::Statistics statistics;
  /// These describe the launch that takes longest.
  std::size_t main_launch = 0;
  std::vector<std::string> group_names;
  std::vector<gpu::SharedArray> shared_arrays;
  std::string shared_map;

  GpuProfile(gpu::ChipSpec chip, const gpu::Program& program, gpu::Statistics all);

  /// From the end of the launch before, so that they add up to the run.
  Cycle cycles_of(std::size_t launch) const;
  /// Of the launch's time, on the SMs that it could fill.
  double pipe_use(std::size_t launch, gpu::Pipe pipe) const;
  std::uint64_t active_sms(std::size_t launch) const;

  /// What the report draws.
  void add_hardware(const Result& result, Json& json) const;
  void add_json(const Result& result, Json& json) const override;
  std::string text(const Result& result) const override;
  std::string traffic_text(const Result& result) const override;
};

/// What limits a launch, read from how busy the memory and the pipes were, and from where its warp groups waited.
Bound find_gpu_bound(const GpuProfile& profile, std::size_t launch);

}  // namespace attnsim
