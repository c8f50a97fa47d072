#include "sim/replay/migration.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text/saved_text.h"
#include "base/text/text.h"
#include "kernels/workloads/attention/workload.h"
#include "kernels/workloads/model/models.h"
#include "sim/jobs/outcome.h"
#include "sim/replay/recording.h"
#include "sim/scenario/chip_migration.h"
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

/// Release 0.1.0 ran plain attention whatever the config said, so a config with more is cut down to its sizes.
std::string as_plain_attention(const std::string& config) {
  const std::string text = plain_text(config);
  const Model model = model_from_config("config.json", text);
  const auto kind = std::ranges::find_if(model.kinds, [](const auto& one) { return one.spec.attention.has_value(); });
  if (kind == model.kinds.end()) return config;
  const LayerSpec& layer = kind->spec;
  AttentionSpec attention = layer.attention.value_or(AttentionSpec{});
  // Without a list of the layers' types, it gave any layer's window to the first.
  if (text.find(R"("layer_types")") == std::string::npos) {
    for (const Model::Kind& other : model.kinds)
      attention.window = std::max(attention.window, other.spec.attention.value_or(attention).window);
  }
  return nlohmann::json{{"num_attention_heads", attention.heads},
                        {"num_key_value_heads", attention.kv_heads},
                        {"head_dim", attention.head_dim},
                        {"v_head_dim", attention.v_head_dim},
                        {"sliding_window", attention.window},
                        {"rope_theta", attention.rope.value_or(RopeSpec{}).theta},
                        {"rms_norm_eps", layer.norm_epsilon},
                        {"hidden_size", layer.experts ? 0 : layer.hidden_size},
                        {"intermediate_size", layer.mlp_size.value_or(0)}}
      .dump();
}

}  // namespace

std::optional<Inputs::Archive> migrated_inputs(const trace::TraceReader& trace) {
  const int rules = Manifest::of(trace).input_rules;
  if (rules >= kInputRules) return std::nullopt;
  Inputs::Archive archive = trace.attachments();
  for (auto& file : archive) {
    if (file.first == Inputs::name_of_file(kRecordedChipPath)) file.second = migrated_recorded_chip(file.second);
    if (!file.first.starts_with(Inputs::name_of_file("")) || !has_extension(file.first, ".json")) continue;
    if (rules < 3) file.second = as_read_under(rules, file.second);
    // A JSON file that is no model's config stays as it is.
    const JobOutcome plain = guarded([&] { return as_plain_attention(file.second); });
    if (plain.status == kExitOk) file.second = plain.text;
  }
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
