#include "sim/replay/stored_descriptions.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text/saved_text.h"
#include "base/text/text.h"
#include "kernels/workloads/model/model_config.h"
#include "sim/jobs/outcome.h"
#include "sim/replay/recording.h"
#include "sim/scenario/chip_migration.h"

namespace attnsim {
namespace {

/// Release 0.1.0 ran plain attention whatever the config said, so a config with more is cut down to its sizes.
std::string as_plain_attention(const std::string& config) {
  const ModelShape model = model_from_config("config.json", plain_text(config));
  const auto has = [&](ModelPart part) { return std::ranges::count(model.features, part, &ModelFeature::part) != 0; };
  if (!has(ModelPart::kAttention)) return config;
  const bool has_plain_layer = !has(ModelPart::kMlp) && !has(ModelPart::kWeights) && !has(ModelPart::kLayer);
  return nlohmann::json{{"num_attention_heads", model.heads}, {"num_key_value_heads", model.kv_heads},
                        {"head_dim", model.head_dim},         {"v_head_dim", model.v_head_dim},
                        {"sliding_window", model.window},     {"rope_theta", model.rope_theta},
                        {"rms_norm_eps", model.norm_epsilon}, {"hidden_size", has_plain_layer ? model.hidden_size : 0},
                        {"intermediate_size", model.mlp_size}}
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
