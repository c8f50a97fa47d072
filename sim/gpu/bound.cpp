#include <fmt/core.h>

#include <algorithm>

#include "sim/gpu/profile.h"

namespace attnsim {
namespace {

using gpu::Pipe;

constexpr double kNearPeak = 0.7;
constexpr double kMostlyWaiting = 0.3;
/// A pipe that works less than this is not what the warps wait for.
constexpr double kBusyPipe = 0.4;
/// With a smaller part of the chip at work, spreading the work would gain more than tuning it.
constexpr double kWellSpread = 0.6;

/// The share of its time that the group which waits least spends waiting for data.
double least_starved(const gpu::LaunchStatistics& launch) {
  double least = 1;
  for (const gpu::TimeSplit& time : launch.groups) {
    const double waiting = time.of(gpu::Activity::kMbarrierWait) + time.of(gpu::Activity::kMemoryWait);
    const double working = time.of(gpu::Activity::kBusy) + time.of(gpu::Activity::kTensorWait);
    if (working > 0) least = std::min(least, waiting / (waiting + working));
  }
  return least;
}

/// The work of the average SM that has any, as a share of the busiest SM's.
double balance_of(const gpu::LaunchStatistics& launch) {
  double sum = 0;
  double most = 0;
  for (std::size_t sm = 0; sm < launch.pipes.size(); ++sm) {
    if (!launch.working_sms[sm]) continue;
    sum += std::ranges::max(launch.pipes[sm]);
    most = std::max(most, std::ranges::max(launch.pipes[sm]));
  }
  return most == 0 ? 1 : sum / most / static_cast<double>(launch.working_sms.count());
}

/// What limits the SMs that have work.
Bound sm_bound(const GpuProfile& profile, std::size_t launch, double dram) {
  struct NamedPipe {
    Pipe pipe;
    const char* bound;
    const char* subject;
  };
  constexpr std::array kNamedPipes = {NamedPipe{Pipe::kTensor, "compute", "the tensor cores work"},
                                      NamedPipe{Pipe::kFma, "compute", "the FMA units work"},
                                      NamedPipe{Pipe::kAlu, "compute", "the integer and logic units work"},
                                      NamedPipe{Pipe::kSpecial, "compute", "the special function units work"},
                                      NamedPipe{Pipe::kShared, "shared_memory", "shared memory works"},
                                      NamedPipe{Pipe::kIssue, "issue", "the schedulers issue"}};
  const auto use_of = [&](const NamedPipe& named) { return profile.pipe_use(launch, named.pipe); };
  const NamedPipe busiest = std::ranges::max(kNamedPipes, {}, use_of);
  const double starved = least_starved(profile.statistics.launches[launch]);
  if (starved > kMostlyWaiting && use_of(busiest) < kNearPeak) {
    return {"latency", fmt::format("the warps wait for data {:.0f}% of the time while HBM moves {:.0f}% of its peak",
                                   100 * starved, 100 * dram)};
  }
  std::string work = fmt::format("{} {:.0f}% of the time", busiest.subject, 100 * use_of(busiest));
  if (use_of(busiest) < kBusyPipe)
    return {"latency",
            fmt::format("the warps wait for each other and for their own results: {}, and no pipe more", work)};
  if (busiest.pipe != Pipe::kTensor)
    work += fmt::format(", the tensor cores {:.0f}%", 100 * use_of(kNamedPipes.front()));
  return {busiest.bound, work};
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
  if (dram > kNearPeak || dram > std::max({tensor, profile.pipe_use(launch, Pipe::kShared), 0.55}))
    return {"dram", fmt::format("HBM moves {:.0f}% of its peak", 100 * dram)};
  if (l2 > kNearPeak && l2 > tensor) return {"l2", fmt::format("L2 is busy {:.0f}% of the time", 100 * l2)};
  const double fixed = (spec.launch.start_cycles + spec.launch.cta_start_cycles + spec.launch.end_cycles +
                        static_cast<double>(statistics.gap)) /
                       cycles;
  if (fixed > kMostlyWaiting)
    return {"launch", fmt::format("starting and ending take {:.0f}% of the time", 100 * std::min(fixed, 1.0))};

  const double active = static_cast<double>(profile.active_sms(launch)) / spec.sms;
  const double balance = balance_of(statistics);
  const std::string few = fmt::format("only {} of {} SMs have work", profile.active_sms(launch), spec.sms);
  Bound bound = sm_bound(profile, launch, dram);
  if (active * balance < kWellSpread && active <= balance)
    return {"underused", fmt::format("{}; on those, {}", few, bound.reason)};
  if (active * balance < kWellSpread) {
    bound = {"imbalance",
             fmt::format("the average SM has {:.0f}% of the busiest one's work, and then is idle", 100 * balance)};
  }
  if (active <= 0.75) bound.reason += "; " + few;
  return bound;
}

}  // namespace attnsim
