#include "sim/result/stages.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text/text.h"

namespace attnsim {
namespace {

/// Only a run that reached its end says how long a layer takes.
std::optional<double> tokens_per_second(const Result& result) {
  const bool ended = result.status == Status::kOk || result.status == Status::kMismatch;
  if (!ended || !result.outline.throughput || result.outline.throughput->layers == 0) return std::nullopt;
  return result.outline.throughput->tokens_per_second(result.time_us());
}

std::string throughput_text(const Result& result, const Throughput& throughput) {
  const std::optional<double> rate = tokens_per_second(result);
  if (!rate) return "tokens per second: unknown, since the number of the model's layers like this one is not known\n";
  const std::string each = throughput.tokens > 1 ? fmt::format(" ({:.1f} a sequence)", *rate / throughput.tokens) : "";
  return fmt::format("{:.1f} tokens per second{} through {} like this one\nthat leaves out: {}\n", *rate, each,
                     counted(throughput.layers, "layer"), fmt::join(throughput.left_out, "; "));
}

}  // namespace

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
  constexpr std::string_view kColumns = "{:<20}{:>10}{:>8}{:>12}{:>12}{:>8}  {}\n";
  std::string text = fmt::format(kColumns, "stage", "us", "share", "DRAM read", "written", "GB/s", "bound");
  for (const Stage& stage : result.stages) {
    const double us = static_cast<double>(stage.cycles) / result.clock_mhz;
    const auto bytes = static_cast<double>(stage.traffic.dram_read_bytes + stage.traffic.dram_write_bytes);
    text += fmt::format(kColumns, stage.name, fmt::format("{:.2f}", us),
                        fmt::format("{:.1f}%", 100 * result.share(stage.cycles)),
                        bytes_text(stage.traffic.dram_read_bytes), bytes_text(stage.traffic.dram_write_bytes),
                        fmt::format("{:.0f}", bytes / us / 1000), stage.bound.name);
  }
  return result.outline.throughput ? text + "\n" + throughput_text(result, *result.outline.throughput) : text;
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
  if (!result.outline.throughput) return;
  const std::optional<double> rate = tokens_per_second(result);
  json["layer"] = {{"tokens_per_second", rate ? Json(*rate) : Json()},
                   {"layers", result.outline.throughput->layers},
                   {"left_out", result.outline.throughput->left_out},
                   {"unmodelled", result.outline.throughput->unmodelled}};
}

}  // namespace attnsim
