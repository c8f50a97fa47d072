#include "sim/replay/recording.h"

#include <yaml-cpp/yaml.h>

#include <nlohmann/json.hpp>

#include "models/common/error.h"
#include "models/common/saved_text.h"
#include "models/common/text.h"
#include "models/common/yaml_text.h"
#include "traces/tee.h"
#include "traces/trace_writer.h"

namespace attnsim {
namespace {

constexpr const char* kManifest = "manifest.json";
constexpr const char* kScenario = "scenario.yaml";
constexpr const char* kResult = "result.json";
constexpr const char* kChipPath = "recorded-chip.yaml";
/// Earlier releases read less of a chip file or of a config.json. A manifest without it has 1.
constexpr int kInputRules = 3;

Json object_in(const trace::TraceReader& trace, const char* name) {
  constexpr int kMaxDepth = 16;
  const auto attachment = trace.attachments().find(name);
  if (attachment == trace.attachments().end()) return Json::object();
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) { return depth < kMaxDepth; };
  const Json json = Json::parse(attachment->second, shallow, false);
  return json.is_object() ? json : Json::object();
}

std::string without_units(const std::string& chip) {
  const YAML::Node root = load_yaml(chip, kChipPath);
  if (!root.IsMap()) return chip;
  for (auto field : root) {
    if (field.second.IsMap()) field.second.remove("unit");
  }
  return YAML::Dump(root);
}

/// Spoils the keys, and the model types with defaults, that those rules did not know. A suffix leaves a type's family.
std::string as_read_under(int rules, const std::string& bytes) {
  const std::string text = plain_text(bytes);
  std::string config = text;
  const auto spoil = [&](std::initializer_list<std::string> words) {
    for (const std::string& word : words) {
      const std::string quoted = '"' + word + '"';
      for (auto at = config.find(quoted); at != std::string::npos; at = config.find(quoted, at))
        config.insert(at + 1 + word.size(), " unread");
    }
  };
  if (rules < 2) spoil({"v_head_dim", "max_window_layers"});
  spoil({"moe_topk", "moe_k", "intermediate_size_mlp", "num_shared_expert", "num_shared_experts",
         "moe_num_shared_experts", "llama", "mistral", "gemma", "gemma2", "gemma3_text"});
  return config == text ? bytes : config;
}

}  // namespace

Result run_recorded(Simulation& simulation, const Scenario& scenario, const Inputs& inputs, const std::string& path,
                    trace::EventSink* also) {
  Scenario resolved = scenario;
  resolved.set(std::string("chip=") + kChipPath);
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
  return manifest;
}

Scenario recorded_scenario(const trace::TraceReader& trace) {
  const auto attachment = trace.attachments().find(kScenario);
  if (attachment == trace.attachments().end()) throw InputError("the trace holds no scenario");
  return Scenario::parse(attachment->second, "", "the trace's scenario");
}

std::optional<Inputs::Archive> migrated_inputs(const trace::TraceReader& trace) {
  const Json stated = object_in(trace, kManifest)["input_rules"];
  const int rules = stated.is_number_integer() ? stated.get<int>() : 1;
  if (rules >= kInputRules) return std::nullopt;
  Inputs::Archive archive = trace.attachments();
  for (auto& file : archive) {
    if (rules < 2 && file.first == Inputs::name_of_file(kChipPath)) file.second = without_units(file.second);
    if (file.first.starts_with(Inputs::name_of_file("")) && has_extension(file.first, ".json"))
      file.second = as_read_under(rules, file.second);
  }
  return archive;
}

Json recorded_result(const trace::TraceReader& trace) { return object_in(trace, kResult); }

}  // namespace attnsim
