// Where the time of a GPU run went.
#pragma once

#include "models/gpu/statistics.h"
#include "sim/result/result.h"

namespace attnsim {

struct GpuProfile final : Profile {
  gpu::ChipSpec spec;
  gpu::Statistics statistics;
  /// The launch that takes longest. The three members after it describe that launch.
  std::size_t main_launch = 0;
  std::vector<std::string> group_names;
  std::vector<gpu::SharedArray> shared_arrays;
  std::string shared_map;

  GpuProfile(gpu::ChipSpec chip, const gpu::Program& program, gpu::Statistics all);

  /// A launch's cycles, counted from the end of the launch before, so that all add up to the run.
  Cycle cycles_of(std::size_t launch) const;
  /// The share of the launch's time for which the pipe was busy, over the SMs that had work.
  double pipe_use(std::size_t launch, gpu::Pipe pipe) const;
  std::uint64_t active_sms(std::size_t launch) const;

  /// Adds the SMs and their loads, as the report draws them.
  void add_hardware(const Result& result, Json& json) const;
  void add_json(const Result& result, Json& json) const override;
  std::string text(const Result& result) const override;
  std::string traffic_text(const Result& result) const override;
};

/// What limits a launch, read from how busy the memory and the pipes were, and from where its warp groups waited.
Bound find_gpu_bound(const GpuProfile& profile, std::size_t launch);

}  // namespace attnsim
