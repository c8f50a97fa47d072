#include "sim/gpu/profile.h"

#include <fmt/core.h>

#include <numeric>

#include "base/text/text.h"
#include "models/gpu/names.h"
#include "sim/result/json_helpers.h"

namespace attnsim {
namespace {

using gpu::Pipe;

constexpr double kWarpsInGroup = 4;

Json group_json(const std::string& name, const gpu::TimeSplit& time, double sms) {
  // The first five names are those of a Tensix processor, so that scripts read both alike.
  constexpr std::array kNames = {"busy", "buffer_wait", "noc_wait", "signal_wait", "engine_wait"};
  Json json = {{"processor", name}};
  for (std::size_t i = 0; i < kNames.size(); ++i) json[kNames[i]] = std::llround(time[i] / sms);
  return json;
}

Json launch_json(const GpuProfile& profile, std::size_t index) {
  constexpr std::array kPipeNames = {"issue", "fma", "alu", "special", "shared", "tensor"};
  const gpu::LaunchStatistics& launch = profile.statistics.launches[index];
  const gpu::Instructions& done = launch.instructions;
  Json json = {{"name", launch.name},
               {"ctas", launch.ctas},
               {"ctas_per_sm", launch.footprint.ctas_per_sm},
               {"limited_by", launch.footprint.limited_by},
               {"threads", launch.footprint.threads},
               {"registers", launch.footprint.registers / launch.footprint.threads},
               {"shared_bytes", launch.footprint.shared_bytes},
               {"active_sms", profile.active_sms(index)},
               {"start", launch.start},
               {"end", launch.end},
               {"shared_wavefronts", kWarpsInGroup * (done.wavefronts - launch.barrier_wavefronts)}};
  json["warp_instructions"] =
      kWarpsInGroup * (done.fma + done.alu + done.special + done.memory + done.mma + done.scalar);
  for (std::size_t pipe = 0; pipe < gpu::kPipes; ++pipe)
    json["pipes"][kPipeNames[pipe]] = profile.pipe_use(index, static_cast<Pipe>(pipe));
  return json;
}

double l2_hit_rate(const gpu::L2Load& l2) {
  return l2.read_sectors == 0 ? 0 : 1 - static_cast<double>(l2.missed_sectors) / static_cast<double>(l2.read_sectors);
}

}  // namespace

GpuProfile::GpuProfile(gpu::ChipSpec chip, const gpu::Program& program, gpu::Statistics all)
    : spec(std::move(chip)), statistics(std::move(all)) {
  for (std::size_t launch = 0; launch < statistics.launches.size(); ++launch) {
    if (cycles_of(launch) > cycles_of(main_launch)) main_launch = launch;
  }
  const gpu::Launch& launch = program.launches[main_launch];
  group_names = launch.groups;
  shared_arrays = launch.arrays;
  shared_map = shared_map_text(launch);
}

Cycle GpuProfile::cycles_of(std::size_t launch) const {
  const Cycle before = launch == 0 ? Cycle{0} : statistics.launches[launch - 1].end;
  return std::max(statistics.launches[launch].end, before) - before;
}

std::uint64_t GpuProfile::active_sms(std::size_t launch) const {
  return std::max<std::uint64_t>(statistics.launches[launch].working_sms.count(), 1);
}

double GpuProfile::pipe_use(std::size_t launch, Pipe pipe) const {
  const gpu::LaunchStatistics& of_launch = statistics.launches[launch];
  double busy = 0;
  for (std::size_t sm = 0; sm < of_launch.pipes.size(); ++sm) {
    if (of_launch.working_sms[sm]) busy += of_launch.pipes[sm].of(pipe);
  }
  // A dependent launch does some of its work in the time of the one before.
  return std::min(1.0, busy / static_cast<double>(std::max<Cycle>(cycles_of(launch), 1) * active_sms(launch)));
}

void GpuProfile::add_hardware(const Result& result, Json& json) const {
  constexpr std::uint32_t kColumns = 12;
  Json nodes = Json::array();
  for (std::uint32_t index = 0; index < spec.sms; ++index) {
    const gpu::SmStatistics& sm = statistics.sms[index];
    nodes.push_back(
        {{"name", gpu::Names::core_name(index)}, {"kind", "core"}, {"x", index % kColumns}, {"y", index / kColumns}});
    if (sm.ctas == 0) continue;
    nodes.back()["load"] = result.share(sm.occupied);
    nodes.back()["note"] =
        fmt::format("{}; tensor cores busy {:.0f}%", counted(static_cast<std::int64_t>(sm.ctas), "CTA"),
                    100 * result.share(static_cast<Cycle>(sm.pipes.of(Pipe::kTensor))));
  }
  json["flops_per_cycle"] = spec.sms * spec.sm.wgmma_flops_per_cycle * spec.clock.tensor_mhz / spec.clock_mhz;
  json["local_memory"] = {{"name", "shared memory"}, {"bytes", spec.shared_bytes_per_cta}, {"reserved", 0}};
  json["grid"] = {{"columns", kColumns},
                  {"rows", (spec.sms + kColumns - 1) / kColumns},
                  {"core_load", "holding a CTA"},
                  {"nodes", nodes},
                  {"links", Json::array()}};
}

void GpuProfile::add_json(const Result& result, Json& json) const {
  const gpu::LaunchStatistics& launch = statistics.launches[main_launch];
  Json& core = json["slowest_core"] = {{"core", "mean SM"}, {"processors", Json::array()}, {"l1", Json::array()}};
  const auto slots = static_cast<double>(std::min(launch.ctas, active_sms(main_launch) * launch.footprint.ctas_per_sm));
  for (std::size_t i = 0; i < group_names.size(); ++i)
    core["processors"].push_back(group_json(group_names[i], launch.groups[i], slots));
  std::uint64_t address = 0;
  for (const gpu::SharedArray& array : shared_arrays) {
    core["l1"].push_back({{"name", array.name}, {"address", address}, {"bytes", array.stage_bytes() * array.stages}});
    address += array.stage_bytes() * array.stages;
  }
  Json& gpu = json["gpu"] = {{"tensor_clock_mhz", statistics.tensor_clock_mhz},
                             {"tensor_flops", statistics.flops},
                             {"l2_read_bytes", statistics.l2.read_sectors * gpu::kSectorBytes},
                             {"l2_hit_rate", l2_hit_rate(statistics.l2)}};
  for (std::size_t i = 0; i < statistics.launches.size(); ++i) gpu["launches"].push_back(launch_json(*this, i));
  gpu["sms"] = array_of(statistics.sms, [&](const gpu::SmStatistics& sm) {
    return Json{{"ctas", sm.ctas},
                {"occupied", result.share(sm.occupied)},
                {"tensor", result.share(static_cast<Cycle>(sm.pipes.of(Pipe::kTensor)))}};
  });
}

std::string GpuProfile::text(const Result& /*result*/) const {
  const gpu::LaunchStatistics& launch = statistics.launches[main_launch];
  const gpu::Footprint& footprint = launch.footprint;
  std::string text = fmt::format(
      "{}{}: {} of {} threads on {}; {} to an SM, limited by {}\n", statistics.launches.size() > 1 ? "\n" : "",
      printable(launch.name), counted(static_cast<std::int64_t>(launch.ctas), "CTA"), footprint.threads,
      counted(static_cast<std::int64_t>(active_sms(main_launch)), "SM"), footprint.ctas_per_sm, footprint.limited_by);
  text += fmt::format("{:<16}{:>6}{:>15}{:>13}{:>14}{:>13}\n", "warp group", "busy", "mbarrier wait", "memory wait",
                      "barrier wait", "tensor wait");
  constexpr std::array kWidths = {5, 14, 12, 13, 12};
  for (std::size_t group = 0; group < group_names.size(); ++group) {
    const gpu::TimeSplit& time = launch.groups[group];
    const double total = std::max(std::accumulate(time.begin(), time.end(), 0.0), 1.0);
    text += fmt::format("  {:<14}", printable(group_names[group]));
    for (std::size_t i = 0; i < kWidths.size(); ++i)
      text += fmt::format("{:>{}.1f}%", 100 * time[i] / total, kWidths[i]);
    text += '\n';
  }
  const auto percent = [&](Pipe pipe) { return 100 * pipe_use(main_launch, pipe); };
  text += fmt::format("  pipes busy: tensor {:.1f}%, FMA {:.1f}%, special functions {:.1f}%, shared memory {:.1f}%\n",
                      percent(Pipe::kTensor), percent(Pipe::kFma), percent(Pipe::kSpecial), percent(Pipe::kShared));
  if (statistics.flops > 0)
    text += fmt::format("  SM clock under tensor load: {:.0f} MHz\n", statistics.tensor_clock_mhz);
  if (shared_map.empty()) return text;
  text += "\nits shared memory\n";
  for (const std::string& line : split(shared_map, "\n")) text += "  " + printable(line) + "\n";
  return text;
}

std::string GpuProfile::traffic_text(const Result& /*result*/) const {
  return fmt::format("{:.0f}% of reads hit L2", 100 * l2_hit_rate(statistics.l2));
}

}  // namespace attnsim
