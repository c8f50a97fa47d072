#include "sim/result/diff/diff.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files/files.h"
#include "base/text/saved_text.h"
#include "base/text/text.h"
#include "sim/replay/recording.h"
#include "sim/result/diff/recorded_zones.h"

namespace attnsim {
namespace {

/// A section's values by name, for one run.
using Figures = Json;

Json part_of(const Json& result, const char* pointer) { return result.value(Json::json_pointer(pointer), Json()); }

bool is_shallow(const nlohmann::json& value, int depth) {
  const auto is_too = [&](const nlohmann::json& item) { return is_shallow(item, depth - 1); };
  return !value.is_structured() || (depth > 0 && std::all_of(value.begin(), value.end(), is_too));
}

/// Parses JSON that is not nested deeply. An ordered object copies its members, which deep nesting would overflow.
Json parse_shallow(const std::string& text) {
  return is_shallow(nlohmann::json::parse(text, nullptr, false), 16) ? Json::parse(text, nullptr, false) : Json();
}

void add_to(Figures& figures, const std::string& name, double amount) {
  figures[name] = figures.value(name, 0.0) + amount;
}

Figures overall(const Json& result) {
  Figures figures;
  for (const char* field : {"kernel", "chip", "status", "bound", "cycles", "time_us"})
    figures[field] = result.value(field, Json());
  if (result.value("check", Json()).is_object()) figures["rel_error"] = part_of(result, "/check/rel_error");
  if (result.contains("slowest_core")) figures["slowest core"] = part_of(result, "/slowest_core/core");
  for (const Json& region : part_of(result, "/slowest_core/l1")) add_to(figures, "local_bytes", region.at("bytes"));
  return figures;
}

Figures stages(const Json& result) {
  Figures figures = Json::object();
  for (const Json& stage : part_of(result, "/stages")) add_to(figures, stage.at("name"), stage.at("cycles"));
  return figures;
}

Figures stage_times(const Json& result) {
  Figures figures = Json::object();
  for (const Json& stage : part_of(result, "/stages")) add_to(figures, stage.at("name"), stage.value("time_us", 0.0));
  return figures;
}

/// Whether the two runs had different clocks, in which case their cycles cannot be compared.
bool clocks_differ(const Json& a, const Json& b) {
  const double one = a.at("cycles").get<double>() * b.at("time_us").get<double>();
  const double other = b.at("cycles").get<double>() * a.at("time_us").get<double>();
  return std::abs(one - other) > 1e-6 * std::max(one, other);
}

Figures waits(const Json& result) {
  Figures figures = Json::object();
  for (const Json& processor : part_of(result, "/slowest_core/processors")) {
    for (const auto& cause : processor.items()) {
      if (!cause.value().is_number()) continue;
      add_to(figures, processor.at("processor").get<std::string>() + " " + cause.key(), cause.value());
    }
  }
  return figures;
}

Figures zones(const Json& result) {
  Figures figures = Json::object();
  for (const Json& zone : part_of(result, "/zones"))
    add_to(figures, zone.at("name"), zone.at("end").get<double>() - zone.at("start").get<double>());
  return figures;
}

Figures findings(const Json& result) {
  Figures figures = Json::object();
  for (const Json& finding : part_of(result, "/findings")) {
    const std::string source = finding.value("source", "");
    add_to(figures, finding.at("kind").get<std::string>() + (source.empty() ? "" : " at " + source),
           finding.value("count", 1.0));
  }
  return figures;
}

Json rows_of(const Figures& a, const Figures& b) {
  Json names = a.is_object() ? a : Json::object();
  if (b.is_object()) names.update(b);
  Json rows = Json::array();
  for (const auto& entry : names.items()) {
    const auto side = [&](const Figures& figures) {
      return figures.contains(entry.key()) ? figures[entry.key()] : Json();
    };
    Json row = {{"name", entry.key()}, {"a", side(a)}, {"b", side(b)}};
    const auto amount = [](const Json& value) { return value.is_number() ? value.get<double>() : 0; };
    if (entry.value().is_number()) row["change"] = amount(row["b"]) - amount(row["a"]);
    rows.push_back(row);
  }
  return rows;
}

std::string value_text(const Json& value) {
  if (value.is_string()) return printable(value.get<std::string>());
  if (!value.is_number()) return "-";
  const double number = value;
  if (number == std::floor(number)) return fmt::format("{:.0f}", number);
  return std::abs(number) < 1 ? fmt::format("{:.3g}", number) : fmt::format("{:.2f}", number);
}

std::string row_text(const Json& row) {
  std::string text =
      fmt::format("  {:<30} {:>15} {:>15}", value_text(row["name"]), value_text(row["a"]), value_text(row["b"]));
  const double change = row.value("change", 0.0);
  if (change != 0) text += fmt::format(" {:>13}", (change > 0 ? "+" : "") + value_text(change));
  if (change != 0 && row["a"].is_number() && row["a"] != 0 && row["b"].is_number())
    text += fmt::format(" {:>+8.1f}%", 100 * change / row["a"].get<double>());
  return text + "\n";
}

std::string verdict_text(const Json& diff) {
  std::map<std::string, Json> run;
  for (const Json& row : diff["run"]) run[row["name"]] = row;
  if (run["status"]["a"] != "ok" || run["status"]["b"] != "ok") {
    return fmt::format("A ends with status {}, and B with {}.\n", value_text(run["status"]["a"]),
                       value_text(run["status"]["b"]));
  }
  const double a = run["time_us"]["a"];
  const double b = run["time_us"]["b"];
  if (a == b || a <= 0 || b <= 0) return a == b ? "A and B take the same time.\n" : "";
  std::string text = fmt::format("B is {:.3f} times as {} as A.", std::max(a / b, b / a), b < a ? "fast" : "slow");
  const double sign = b < a ? -1 : 1;
  const auto name_largest = [&](const char* section, const char* title, const char* unit) {
    const Json& rows = diff[section];
    const auto most = std::max_element(rows.begin(), rows.end(), [&](const Json& one, const Json& other) {
      return sign * one.value("change", 0.0) < sign * other.value("change", 0.0);
    });
    if (most == rows.end() || sign * most->value("change", 0.0) <= 0) return;
    text += fmt::format(" Of the {}, {} {} most: by {} {}.", title, value_text((*most)["name"]),
                        b < a ? "falls" : "grows", value_text(sign * most->value("change", 0.0)), unit);
  };
  if (diff["clocks_differ"]) {
    diff["stages"].empty() ? name_largest("waits", "causes", "cycles") : name_largest("stage_times", "stages", "us");
    return text + " The clocks differ, so fewer cycles need not be less time.\n";
  }
  name_largest("stages", "stages", "cycles");
  name_largest("waits", "causes", "cycles");
  return text + "\n";
}

}  // namespace

Json load_result(const std::string& path) {
  std::array<char, 8> magic{};
  std::error_code error;
  if (std::filesystem::is_regular_file(path, error)) std::ifstream(path).read(magic.data(), magic.size());
  Json result;
  if (std::string_view(magic.data(), magic.size()).ends_with("ATTNSIM")) {
    const trace::TraceReader trace(path);
    result = recorded_result(trace);
    result["zones"] = zones_json(recorded_zones(trace));
  } else {
    result = parse_shallow(plain_text(read_file(path, 1024)));
  }
  if (!result.is_object() || !part_of(result, "/cycles").is_number() || !part_of(result, "/time_us").is_number())
    throw InputError(fmt::format("{} is neither the result of `attnsim run --json` nor a whole trace", path));
  return result;
}

Json diff_results(const Json& a, const Json& b) try {
  const auto section = [&](Figures (*figures)(const Json&)) { return rows_of(figures(a), figures(b)); };
  return {{"format", 1},
          {"run", section(overall)},
          {"clocks_differ", clocks_differ(a, b)},
          {"stages", section(stages)},
          {"stage_times", section(stage_times)},
          {"waits", section(waits)},
          {"traffic", rows_of(part_of(a, "/traffic"), part_of(b, "/traffic"))},
          {"math", rows_of(part_of(a, "/math"), part_of(b, "/math"))},
          {"zones", section(zones)},
          {"findings", section(findings)}};
} catch (const Json::exception& error) {
  throw InputError(fmt::format("a result is not as attnsim writes it: {}", error.what()));
}

std::string diff_text(const Json& diff, const std::string& a_name, const std::string& b_name) {
  constexpr std::array<std::pair<const char*, const char*>, 8> kSections = {
      {{"run", "run"},
       {"stage_times", "microseconds by stage"},
       {"stages", "cycles by stage"},
       {"waits", "slowest core's cycles by cause"},
       {"traffic", "traffic"},
       {"math", "math"},
       {"zones", "cycles in zones"},
       {"findings", "findings"}}};
  std::string text = fmt::format("A is {}\nB is {}\n{}", printable(a_name), printable(b_name), verdict_text(diff));
  for (const auto& [field, title] : kSections) {
    if (field == std::string_view("stage_times") && diff["clocks_differ"] == false) continue;
    const bool is_overall = field == kSections.front().first;
    std::string rows;
    for (const Json& row : diff[field]) {
      if (is_overall || row["a"] != row["b"]) rows += row_text(row);
    }
    if (!rows.empty()) text += fmt::format("\n{:<32} {:>15} {:>15} {:>13}\n{}", title, "A", "B", "change", rows);
  }
  return text;
}

}  // namespace attnsim
