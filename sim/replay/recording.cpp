#include "sim/replay/recording.h"

#include <nlohmann/json.hpp>

#include "models/common/error.h"
#include "models/common/text.h"
#include "traces/tee.h"
#include "traces/trace_writer.h"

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

}  // namespace

Result run_recorded(Simulation& simulation, const Scenario& scenario, const Inputs& inputs, const std::string& path,
                    trace::EventSink* also) {
  Scenario resolved = scenario;
  resolved.set(std::string("chip=") + kRecordedChipPath);
  trace::TraceWriter writer(path, simulation.machine().catalog());
  writer.attach(kManifest, json_text({{"attnsim", ATTNSIM_VERSION},
                                      {"input_rules", kInputRules},
                                      {"timing_only", simulation.timing_only()},
                                      {"clock_mhz", simulation.machine().clock_mhz()}}));
  writer.attach(kScenario, resolved.to_yaml());
  for (const auto& input : inputs.used()) writer.attach(input.first, input.second);
  writer.attach(Inputs::name_of_file(resolved.values().at("chip")), simulation.chip_file().to_yaml());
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
