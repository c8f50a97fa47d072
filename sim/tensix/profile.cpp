#include "sim/tensix/profile.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text/text.h"
#include "sim/result/json_helpers.h"

namespace attnsim {
namespace {

Json time_split_json(const tensix::ProcessorStatistics& processor) {
  constexpr std::array kActivities = {"busy", "buffer_wait", "noc_wait", "signal_wait", "engine_wait"};
  Json json = {{"processor", name_of(processor.unit)}};
  for (std::size_t i = 0; i < kActivities.size(); ++i) json[kActivities[i]] = processor.cycles[i];
  return json;
}

Json math_json(const tensix::Statistics& statistics) {
  const auto mean = [&](Cycle tensix::MathCounters::*counter) {
    double sum = 0;
    for (const tensix::CoreStatistics& core : statistics.cores) sum += static_cast<double>(core.math.*counter);
    return sum / static_cast<double>(statistics.cores.size());
  };
  using tensix::MathCounters;
  return {{"matrix_cycles", mean(&MathCounters::matrix)},
          {"vector_cycles", mean(&MathCounters::vector)},
          {"either_cycles", mean(&MathCounters::either)}};
}

Json region_json(const tensix::Region& region) {
  return {{"name", region.name}, {"address", region.begin}, {"bytes", region.end - region.begin}};
}

std::string processors_text(const Result& result, const tensix::CoreStatistics& core) {
  std::string text = fmt::format("{:<22}{:>6}{:>13}{:>10}{:>13}{:>13}\n", "slowest core (" + core.core.name() + ")",
                                 "busy", "buffer wait", "NoC wait", "signal wait", "engine wait");
  constexpr std::array kWidths = {5, 12, 9, 12, 12};
  for (const tensix::ProcessorStatistics& processor : core.processors) {
    text += fmt::format("  {:<20}", name_of(processor.unit));
    for (std::size_t i = 0; i < kWidths.size(); ++i)
      text += fmt::format("{:>{}.1f}%", 100 * result.share(processor.cycles[i]), kWidths[i]);
    text += '\n';
  }
  if (std::ranges::max(core.engine_busy) == 0) return text;
  return text + fmt::format("  engines busy: unpack {:.1f}%, math {:.1f}%, pack {:.1f}%\n",
                            100 * result.share(core.engine_busy[0]), 100 * result.share(core.engine_busy[1]),
                            100 * result.share(core.engine_busy[2]));
}

}  // namespace

const TensixProfile& TensixProfile::of(const Result& result) {
  const auto* profile = dynamic_cast<const TensixProfile*>(result.profile.get());
  if (profile == nullptr) throw InputError(result.chip + " is not a Tensix chip");
  return *profile;
}

const tensix::CoreStatistics& TensixProfile::slowest_core() const {
  return *std::ranges::max_element(statistics.cores, {}, &tensix::CoreStatistics::end);
}

void TensixProfile::add_json(const Result& /*result*/, Json& json) const {
  json["math"] = math_json(statistics);
  json["slowest_core"] = {{"core", slowest_core().core.name()},
                          {"processors", array_of(slowest_core().processors, time_split_json)},
                          {"l1", array_of(l1_map, region_json)}};
}

std::string TensixProfile::text(const Result& result) const {
  return processors_text(result, slowest_core()) + "\nits L1\n" + l1_map_text + "\n";
}

std::string TensixProfile::traffic_text(const Result& result) const {
  return counted(static_cast<std::int64_t>(result.traffic.transactions), "transaction") + " on the NoC";
}

}  // namespace attnsim
