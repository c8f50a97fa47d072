// Lays a workload out in global memory as sdk/attention.h describes, and reads the output back.
#pragma once

#include "kernels/gpu/plan.h"
#include "kernels/gpu/sdk/attention.h"
#include "kernels/workloads/attention/workload.h"

namespace attnsim {

/// The attention keys, with `stale`.
std::vector<Key> gpu_attention_keys();
/// Throws InputError for what no GPU kernel takes. wgmma's operands have one type, so the queries get the cache's.
Workload fitted_to_gpu(Workload work);
/// The scenario's workload, after `fitted_to_gpu`.
Workload gpu_workload(const GpuPlanContext& context, const WorkloadDefaults& defaults = {});

/// What a cache holds where no token has been put.
struct StaleSlots {
  bool nan = false;            ///< Otherwise old, finite values.
  std::uint32_t trailing = 0;  ///< So many of each sequence's last positions are yet to be appended.

  static StaleSlots from(Settings& settings);
};

/// The workload's sizes and options as a kernel sees them, with no buffer placed yet.
gpu::Attention attention_shape(const Workload& work);
/// Adds `key`, `value`, `page_table` and any `sinks`.
void place_caches(gpu::Program& program, const Workload& work, StaleSlots stale, gpu::Attention& attention);
/// Adds the queries, the output and the caches to the program, and returns the shape with their addresses.
gpu::Attention place_attention(gpu::Program& program, const Workload& work, StaleSlots stale);

/// Where a row of the output is.
using OutputPlace = std::function<gpu::Global(std::uint32_t sequence, std::uint32_t head, std::uint32_t token)>;
OutputPlace output_place(const gpu::Attention& attention);
Array read_attention(gpu::World& world, const Workload& work, const OutputPlace& place, bool report);

}  // namespace attnsim
