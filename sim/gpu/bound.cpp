#include <fmt/core.h>

#include "sim/gpu/profile.h"

namespace attnsim {
namespace {

using gpu::Activity;
using gpu::Pipe;

constexpr double kNearPeak = 0.7;
constexpr double kMostlyWaiting = 0.3;

/// The share of its time that the group which waits least spends waiting for data.
double least_starved(const gpu::LaunchStatistics& launch) {
  double least = 1;
  for (const gpu::TimeSplit& time : launch.groups) {
    const double waiting = time.of(Activity::kMbarrierWait) + time.of(Activity::kMemoryWait);
    const double working = time.of(Activity::kBusy) + time.of(Activity::kTensorWait);
    if (working > 0) least = std::min(least, waiting / (waiting + working));
  }
  return least;
}

}  // namespace

Bound find_gpu_bound(const GpuProfile& profile, std::size_t launch) {
  const gpu::ChipSpec& spec = profile.spec;
  const gpu::LaunchStatistics& statistics = profile.statistics.launches[launch];
  const auto cycles = static_cast<double>(std::max<Cycle>(profile.cycles_of(launch), 1));
  const double dram = static_cast<double>(statistics.dram_read_bytes + statistics.dram_write_bytes) / cycles /
                      spec.dram.peak_bytes_per_cycle;
  const double l2 = statistics.l2_busy / cycles;
  const double tensor = profile.pipe_use(launch, Pipe::kTensor);
  const double shared = profile.pipe_use(launch, Pipe::kShared);
  const double fixed = (spec.launch.start_cycles + spec.launch.cta_start_cycles + spec.launch.end_cycles +
                        static_cast<double>(statistics.gap)) /
                       cycles;
  const double starved = least_starved(statistics);
  const std::string few = profile.active_sms(launch) * 4 > spec.sms * 3
                              ? ""
                              : fmt::format("; only {} of {} SMs have work", profile.active_sms(launch), spec.sms);
  if (dram > kNearPeak || dram > std::max({tensor, shared, 0.55}))
    return {"dram", fmt::format("HBM moves {:.0f}% of its peak", 100 * dram)};
  if (l2 > kNearPeak && l2 > tensor) return {"l2", fmt::format("L2 is busy {:.0f}% of the time", 100 * l2)};
  if (fixed > kMostlyWaiting)
    return {"launch", fmt::format("starting and ending take {:.0f}% of the time", 100 * std::min(fixed, 1.0))};
  if (starved > kMostlyWaiting && std::max(tensor, shared) < kNearPeak) {
    return {"latency", fmt::format("the warps wait for data {:.0f}% of the time while HBM moves {:.0f}% of its peak{}",
                                   100 * starved, 100 * dram, few)};
  }
  return {"compute", fmt::format("the tensor cores work {:.0f}% of the time, the schedulers {:.0f}% and shared memory "
                                 "{:.0f}%{}",
                                 100 * tensor, 100 * profile.pipe_use(launch, Pipe::kIssue), 100 * shared, few)};
}

}  // namespace attnsim
