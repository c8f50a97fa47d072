// Reads RoPE's fields. Their meanings and defaults are those of transformers' modeling_rope_utils.py.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/text/text.h"
#include "kernels/workloads/model/family.h"

namespace attnsim {
namespace {

void read_yarn(ConfigFields& fields, RopeSpec& rope) {
  const auto growth = [&](double weight) { return 1 + 0.1 * weight * std::log(std::max(rope.factor, 1.0)); };
  const double of_turned = fields.number({"mscale"}, 0);
  const double of_all = fields.number({"mscale_all_dim"}, 0);
  rope.amplitude = of_turned != 0 && of_all != 0 ? growth(of_turned) / growth(of_all) : growth(1);
  rope.score_factor = growth(of_all) * growth(of_all);
  rope.few_turns = fields.is_set({"beta_slow"}) ? fields.positive({"beta_slow"}, 1) : 1;
  rope.many_turns = fields.is_set({"beta_fast"}) ? fields.positive({"beta_fast"}, 32) : 32;
  rope.blends_whole_pairs = !fields.is_false("truncate");
}

std::vector<double> factors_in(ConfigFields& fields, std::string_view name) {
  std::vector<double> factors;
  for (const std::string& text : fields.list(name)) factors.push_back(parse_number(text).value_or(0));
  if (factors.empty() || std::ranges::min(factors) <= 0)
    throw InputError(fmt::format("{} in {} must be a list of positive numbers", name, fields.path()));
  return factors;
}

void read_scaling(ConfigFields& config, ConfigFields& fields, RopeSpec& rope) {
  using enum RopeSpec::Scaling;
  const std::uint32_t longest = std::max(config.count({"max_position_embeddings"}), 1U);
  rope.trained_length = longest;
  for (ConfigFields* source : {&fields, &config}) {
    const std::uint32_t original = source->count({"original_max_position_embeddings"});
    if (original != 0 && rope.scaling != kDynamic) rope.trained_length = original;
  }
  rope.factor = fields.positive({"factor"}, static_cast<double>(longest) / rope.trained_length);
  if (rope.scaling == kLlama3) {
    rope.few_turns = fields.positive({"low_freq_factor"}, 1);
    rope.many_turns = fields.positive({"high_freq_factor"}, 4);
  } else if (rope.scaling == kYarn) {
    read_yarn(fields, rope);
  } else if (rope.scaling == kLongRope) {
    rope.short_factors = factors_in(fields, "short_factor");
    rope.long_factors = factors_in(fields, "long_factor");
    if (rope.factor > 1 && rope.trained_length > 1)
      rope.amplitude = std::sqrt(1 + std::log(rope.factor) / std::log(rope.trained_length));
  }
  rope.amplitude = fields.positive({"attention_factor"}, rope.amplitude);
}

}  // namespace

void read_rope(ConfigFields& config, std::string_view layer_type, LayerSpec& layer) {
  using enum RopeSpec::Scaling;
  // Multimodal RoPE gives text the same position on all its axes, which is plain RoPE.
  static const std::map<std::string, RopeSpec::Scaling> scalings = {
      {"", kNone},           {"default", kNone},     {"mrope", kNone}, {"linear", kLinear},
      {"dynamic", kDynamic}, {"llama3", kLlama3},    {"yarn", kYarn},  {"proportional", kProportional},
      {"su", kLongRope},     {"longrope", kLongRope}};
  ConfigFields fields = config.part("rope_scaling");
  if (config.has("rope_parameters")) fields = config.part("rope_parameters");
  if (fields.has(layer_type)) fields = fields.part(layer_type);
  if (!layer.attention) return;

  RopeSpec& rope = layer.attention->rope.emplace();
  rope.theta = fields.positive({"rope_theta"}, config.positive({"rope_theta", "rotary_emb_base"}, rope.theta));
  const double fraction = config.positive({"partial_rotary_factor", "rotary_pct", "rope_pct"}, 1);
  rope.fraction = std::min(1.0, fields.positive({"partial_rotary_factor"}, fraction));
  const auto scaling = scalings.find(fields.text({"rope_type", "type"}));
  if (scaling != scalings.end()) rope.scaling = scaling->second;
  if (rope.scaling != kNone) read_scaling(config, fields, rope);
  if (fields.is_set({"llama_4_scaling_beta"}))
    layer.attention->temperature = {fields.number({"llama_4_scaling_beta"}, 0), rope.trained_length};
  fields.accept("mrope_* *max_position_embeddings finetuned");
  if (scaling == scalings.end() || !fields.others().empty()) layer.add_unmodelled(model_feature::kOtherRope);
}

}  // namespace attnsim
