// The result for a terminal.
#include <fmt/core.h>

#include "base/text/text.h"
#include "sim/result/model_result.h"
#include "sim/result/stages.h"
#include "viz/finding_text.h"

namespace attnsim {
namespace {

std::string row(std::string_view label, const std::string& text) {
  return fmt::format("{:<9} {}\n", label, printable(text));
}

std::string output_text(const Result& result) {
  if (result.timing_only) return "not computed (--timing-only)";
  if (!result.check && result.status == Status::kFault) return "not checked";
  if (!result.check) return "not checked: no buffer has an `expect`";
  const Check& check = *result.check;
  if (check.passed && check.rel_error == 0) return "right: equal to the reference";
  const std::string rounding =
      check.rounding ? fmt::format(" (rounding can explain {:.3g}%)", 100 * *check.rounding) : "";
  return fmt::format("{}: {:.3g}% from the reference{}, tolerance {:.3g}%{}", check.passed ? "right" : "WRONG",
                     100 * check.rel_error, rounding, 100 * check.tolerance,
                     check.detail.empty() ? "" : "; " + check.detail);
}

std::string dram_text(const Result& result) {
  const double peak = result.dram_peak_bytes_per_cycle * result.clock_mhz / 1000;
  return fmt::format("{:.1f} GB/s of {:.0f} ({:.0f}%): {} read, {} written; {}", result.dram_utilisation() * peak, peak,
                     100 * result.dram_utilisation(), bytes_text(result.traffic.dram_read_bytes),
                     bytes_text(result.traffic.dram_write_bytes), result.profile->traffic_text(result));
}

std::string zones_text(const Result& result) {
  constexpr std::size_t kMostNames = 12;
  std::map<std::string, std::pair<std::uint64_t, Cycle>> totals;
  for (const Zone& zone : result.zones) {
    ++totals[zone.name].first;
    totals[zone.name].second += zone.end - zone.start;
  }
  std::string text;
  std::size_t shown = 0;
  for (const auto& [name, total] : totals) {
    if (shown++ == kMostNames) return text + row("", "and more; --json lists every zone");
    text += row("zone", fmt::format("{}: {} cycles on average, {}", name, total.second / total.first,
                                    counted(static_cast<std::int64_t>(total.first), "time")));
  }
  return text;
}

}  // namespace

std::string bytes_text(Bytes bytes) {
  if (bytes < 1U << 10) return fmt::format("{} B", bytes);
  if (bytes < 1U << 20) return fmt::format("{:.1f} KiB", static_cast<double>(bytes) / (1U << 10));
  return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / (1U << 20));
}

std::string summary_text(const Result& result) {
  std::string text = fmt::format("{} on {} at {} MHz\n", result.kernel, printable(result.chip), result.clock_mhz);
  for (const std::string& line : split(result.outline.description, "\n")) text += printable(line) + "\n";
  text += "\n" + viz::faults_text(result.findings, result.hang) + row("status", std::string(name_of(result.status)));
  if (result.status == Status::kDeadlock || result.status == Status::kStopped) {
    return text + row("time", fmt::format("cycle {} ({:.2f} us)", result.cycles, result.time_us()));
  }
  text += row("output", output_text(result));
  text += row("time", fmt::format("{:.2f} us ({} cycles)", result.time_us(), result.cycles));
  if (result.status == Status::kFault) return text;
  text += row("DRAM", dram_text(result));
  text += row("bound", result.bound.name + ": " + result.bound.reason);
  text += row("accuracy", result.accuracy.text) + zones_text(result);
  return text + "\n" + stages_text(result) +
         (result.outline.is_staged() ? model_text(result) : result.profile->text(result));
}

}  // namespace attnsim
