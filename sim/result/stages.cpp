#include "sim/result/stages.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

namespace attnsim {

Bound bound_of_stages(const std::vector<Stage>& stages) {
  std::map<std::string, Cycle> totals;
  Cycle all = 0;
  for (const Stage& stage : stages) {
    totals[stage.bound.name] += stage.cycles;
    all += stage.cycles;
  }
  const auto& [name, cycles] = *std::ranges::max_element(totals, {}, [](const auto& total) { return total.second; });
  return {name, fmt::format("the stages that it bounds take {}% of the time", 100 * cycles / std::max<Cycle>(all, 1))};
}

std::string stages_text(const Result& result) {
  if (result.stages.empty()) return "";
  std::size_t width = 20;
  for (const Stage& stage : result.stages) width = std::max(width, stage.name.size());
  constexpr std::string_view kColumns = "{:<{}}{:>10}{:>8}{:>12}{:>12}{:>8}  {}\n";
  std::string text = fmt::format(kColumns, "stage", width, "us", "share", "DRAM read", "written", "GB/s", "bound");
  for (const Stage& stage : result.stages) {
    const double us = static_cast<double>(stage.cycles) / result.clock_mhz;
    const auto bytes = static_cast<double>(stage.traffic.dram_read_bytes + stage.traffic.dram_write_bytes);
    text += fmt::format(kColumns, stage.name, width, fmt::format("{:.2f}", us),
                        fmt::format("{:.1f}%", 100 * result.share(stage.cycles)),
                        bytes_text(stage.traffic.dram_read_bytes), bytes_text(stage.traffic.dram_write_bytes),
                        fmt::format("{:.0f}", bytes / us / 1000), stage.bound.name);
  }
  return text;
}

void add_stages(Json& json, const Result& result) {
  json["stages"] = Json::array();
  for (const Stage& stage : result.stages) {
    json["stages"].push_back({{"name", stage.name},
                              {"cycles", stage.cycles},
                              {"time_us", static_cast<double>(stage.cycles) / result.clock_mhz},
                              {"dram_read_bytes", stage.traffic.dram_read_bytes},
                              {"dram_write_bytes", stage.traffic.dram_write_bytes},
                              {"bound", stage.bound.name},
                              {"bound_reason", stage.bound.reason}});
  }
}

}  // namespace attnsim
