#include "sim/replay/recording.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text/text.h"
#include "traces/events/tee.h"
#include "traces/file/trace_writer.h"

namespace attnsim {
namespace {

constexpr const char* kManifest = "manifest.json";
constexpr const char* kScenario = "scenario.yaml";
constexpr const char* kResult = "result.json";

Json object_in(const trace::TraceReader& trace, const char* name) {
  constexpr int kMaxDepth = 16;
  const auto attachment = trace.attachments().find(name);
  if (attachment == trace.attachments().end()) return Json::object();
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) { return depth < kMaxDepth; };
  const Json json = Json::parse(attachment->second, shallow, false);
  return json.is_object() ? json : Json::object();
}

/// The scenario as a trace stores it: its paths lead from the scenario's folder, and its chip is the trace's copy.
std::string stored_scenario(const Scenario& scenario, Inputs& inputs) {
  YAML::Node root = YAML::Load(scenario.to_yaml([&](const std::string& path) { return inputs.names.of(path); }));
  for (const auto& [path, excerpt] : inputs.excerpts()) root[std::string(excerpt.key)] = inputs.names.of(path);
  root["chip"] = kRecordedChipPath;
  return YAML::Dump(root) + "\n";
}

/// The trace's copy of the chip is complete, so the files that it was made from are left out.
bool is_stored(const std::string& path) { return !is_yaml_path(path); }

}  // namespace

std::string recorded_contents_text(const Inputs& inputs) {
  const auto data_files = std::ranges::count_if(inputs.files(), [&](const auto& file) {
    return is_stored(file.first) && !inputs.excerpts().contains(file.first);
  });
  const auto sources = std::ssize(Inputs::sources_in(inputs.code()));
  std::vector<std::string> parts = {"the run's events, result, scenario and chip"};
  for (const auto& entry : inputs.excerpts()) parts.emplace_back(entry.second.subject);
  if (data_files > 0) parts.push_back("the contents of " + counted(data_files, "input file"));
  Bytes part_bytes = 0;
  for (const auto& part : inputs.parts()) part_bytes += part.second->size();
  if (!inputs.parts().empty())
    parts.push_back(fmt::format("the {} of weights that the run read", bytes_text(part_bytes)));
  if (sources > 0) parts.push_back("the text of " + counted(sources, "source file") + " of yours");
  return fmt::to_string(fmt::join(parts, "; "));
}

Result run_recorded(Simulation& simulation, const Scenario& scenario, Inputs& inputs, const std::string& path,
                    trace::EventSink* also) {
  trace::TraceWriter writer(path, simulation.machine().catalog());
  writer.attach(kManifest, json_text({{"attnsim", ATTNSIM_VERSION},
                                      {"input_rules", kInputRules},
                                      {"timing_only", simulation.timing_only()},
                                      {"clock_mhz", simulation.machine().clock_mhz()}}));
  writer.attach(kScenario, stored_scenario(scenario, inputs));
  writer.attach(Inputs::name_of_file(kRecordedChipPath), simulation.chip_file().to_yaml());
  for (const auto& [name, bytes] : inputs.code()) writer.attach(name, bytes);
  for (const auto& [file, bytes] : inputs.files()) {
    if (!is_stored(file)) continue;
    const std::string name = Inputs::name_of_file(inputs.names.of(file));
    if (inputs.excerpts().contains(file)) {
      writer.attach(name, inputs.excerpts().at(file).make(bytes));
    } else {
      writer.attach(name, bytes);
    }
  }
  for (const auto& [place, bytes] : inputs.parts()) {
    const auto& [file, offset, size] = place;
    writer.attach(Inputs::name_of_part(inputs.names.of(file), offset, size), *bytes);
  }
  trace::Tee sinks = {&writer, also};
  Result result = simulation.run(&sinks);
  Json json = to_json(result);
  json["zones"] = Json::array();  // The events have them.
  writer.attach(kResult, json_text(json));
  writer.finish();
  return result;
}

Manifest Manifest::of(const trace::TraceReader& trace) {
  Json json = object_in(trace, kManifest);
  Manifest manifest = {.timing_only = json["timing_only"] == true};
  if (json["attnsim"].is_string()) manifest.version = json["attnsim"];
  if (json["clock_mhz"].is_number() && json["clock_mhz"] >= 1) manifest.clock_mhz = json["clock_mhz"];
  if (json["input_rules"].is_number_integer()) manifest.input_rules = json["input_rules"];
  return manifest;
}

Scenario recorded_scenario(const trace::TraceReader& trace) {
  const auto attachment = trace.attachments().find(kScenario);
  if (attachment == trace.attachments().end()) throw InputError("the trace holds no scenario");
  return Scenario::parse(attachment->second, "", "the trace's scenario");
}

Json recorded_result(const trace::TraceReader& trace) { return object_in(trace, kResult); }

}  // namespace attnsim
