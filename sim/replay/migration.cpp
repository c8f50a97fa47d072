#include "sim/replay/migration.h"

#include "base/text/saved_text.h"
#include "base/text/text.h"
#include "kernels/workloads/attention/workload.h"
#include "models/gpu/spec.h"
#include "sim/replay/recording.h"
#include "sim/replay/stored_descriptions.h"
#include "sim/scenario/chips.h"

namespace attnsim {
namespace {

/// Hides from today's reader the fields and model types of a config that earlier rules did not know, by adding a
/// suffix to their names.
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

std::optional<Inputs::Archive> migrated_inputs(const trace::TraceReader& trace) {
  const int rules = Manifest::of(trace).input_rules;
  if (rules >= kInputRules) return std::nullopt;
  Inputs::Archive archive = trace.attachments();
  for (auto& file : archive) {
    if (rules < 3 && file.first.starts_with(Inputs::name_of_file("")) && has_extension(file.first, ".json"))
      file.second = as_read_under(rules, file.second);
  }
  migrate_descriptions(archive);
  archive.try_emplace(kNormalTensorsMark);
  return archive;
}

Scenario migrated_scenario(const trace::TraceReader& trace) {
  Scenario scenario = recorded_scenario(trace);
  if (Manifest::of(trace).input_rules > 3) return scenario;
  const Inputs::Archive archive = migrated_inputs(trace).value_or(trace.attachments());
  Inputs inputs(archive, {});
  if (family_of(load_chip(kRecordedChipPath, inputs)) != ChipFamily::kGpu) return scenario;
  // FA3 gave all the sequences of a batch the same splits.
  if (find_key(kernel_of(scenario, ChipFamily::kGpu).keys, "varlen") != nullptr) scenario.set("varlen=false");
  return scenario;
}

}  // namespace attnsim
