#include "sim/replay/stored_descriptions.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text/saved_text.h"
#include "base/text/text.h"
#include "kernels/workloads/model/models.h"
#include "sim/jobs/outcome.h"
#include "sim/replay/recording.h"
#include "sim/scenario/chip_migration.h"

namespace attnsim {
namespace {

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

void migrate_descriptions(Inputs::Archive& archive) {
  for (auto& file : archive) {
    if (file.first == Inputs::name_of_file(kRecordedChipPath)) file.second = migrated_recorded_chip(file.second);
    if (!file.first.starts_with(Inputs::name_of_file("")) || !has_extension(file.first, ".json")) continue;
    // A JSON file that is no model's config stays as it is.
    const JobOutcome plain = guarded([&] { return as_plain_attention(file.second); });
    if (plain.status == kExitOk) file.second = plain.text;
  }
}

}  // namespace attnsim
