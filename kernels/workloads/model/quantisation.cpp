#include "kernels/workloads/model/quantisation.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "base/error.h"
#include "base/text/text.h"

namespace attnsim {

Quantisation::Quantisation(ConfigFields& config) {
  const std::string type = config.text({"torch_dtype", "dtype"});
  ConfigFields fields = config.part("quantization_config");
  if (fields.others().empty()) {
    if (!type.empty() && !matches_any("bfloat16 float16 float32 bf16 fp16 auto", type))
      unmodelled_.push_back(model_feature::kQuantised);
    return;
  }
  read_method(fields);
  if (storage_.bits == 16) {
    ModelFeature feature = model_feature::kQuantised;
    const std::string method = fields.text({"quant_algo", "quant_method"});
    if (!method.empty()) feature.name = fmt::format("weights quantised by this form of '{}'", printable(method));
    unmodelled_ = {feature};
    return;
  }
  for (const char* name : {"modules_to_not_convert", "ignore", "ignored_layers", "exclude_modules"}) {
    for (const std::string& pattern : fields.list(name)) exclude(pattern, config.path());
  }
}

void Quantisation::read_method(ConfigFields& fields) {
  const std::string method = fields.text({"quant_algo", "quant_method"});
  if (method == "fp8" || method == "fbgemm_fp8") {
    if (fields.text({"fmt"}) != "e5m2") storage_ = {.bits = 8, .type = WeightType::kFloat};
  } else if (method == "mxfp4") {
    storage_ = {.bits = 4, .type = WeightType::kFloat};
  } else if (method == "awq" || method == "gptq") {
    use_integers(fields.count({"bits", "w_bit"}), fields.text({"group_size", "q_group_size"}),
                 fields.is_set({"zero_point"}) || fields.is_false("sym"));
  } else if (method == "compressed-tensors") {
    read_groups(fields.part("config_groups"));
  }
}

void Quantisation::read_groups(ConfigFields groups) {
  const std::vector<std::string> names = groups.others();
  if (names.size() != 1) return;
  ConfigFields group = groups.part(names.front());
  ConfigFields weights = group.part("weights");
  const std::uint32_t bits = weights.count({"num_bits"});
  const std::vector<std::string> targets = group.list("targets");
  if (!targets.empty() && targets != std::vector<std::string>{"linear"}) return;
  if (weights.text({"type"}) == "float") {
    // Other 4-bit floats, such as NVFP4, have smaller groups than mxfp4.
    if (bits == 8 || (bits == 4 && weights.text({"group_size"}) == "32"))
      storage_ = {.bits = bits, .type = WeightType::kFloat};
  } else if (!group.is_set({"input_activations"})) {
    use_integers(bits, weights.has("group_size") ? weights.text({"group_size"}) : "-1", weights.is_false("symmetric"));
  }
}

void Quantisation::use_integers(std::uint32_t bits, const std::string& group_size, bool has_zero_points) {
  if (bits == 4 || bits == 8) storage_.bits = bits;
  // A config gives -1 for one group of all.
  if (const std::optional<std::int64_t> size = parse_integer(group_size))
    storage_.group_size = std::clamp<std::int64_t>(*size, 0, UINT32_MAX);
  storage_.zero_points = has_zero_points;
}

void Quantisation::exclude(const std::string& pattern, const std::string& path) {
  if (!pattern.starts_with("re:")) return excluded_names_.push_back("*." + pattern + ".*");
  // Python's patterns are POSIX's, but for the class of digits. They match from the start of a name.
  std::string posix = "^(" + pattern.substr(3) + ")";
  for (std::size_t at = posix.find("\\d"); at != std::string::npos; at = posix.find("\\d", at))
    posix.replace(at, 2, "[0-9]");
  auto compiled = std::make_unique<regex_t>();
  if (regcomp(compiled.get(), posix.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    storage_ = {};
    unmodelled_ = {model_feature::kQuantised};
    unmodelled_.front().name = fmt::format("quantised weights, but for '{}' in {}", printable(pattern), path);
    return;
  }
  excluded_patterns_.emplace_back(compiled.release(), [](regex_t* unused) {
    regfree(unused);
    delete unused;
  });
}

bool Quantisation::covers(const std::string& module) const {
  for (const char* prefix : {"model.", "language_model.model.", "model.language_model."}) {
    const std::string name = prefix + module;
    const std::string dotted = "." + name + ".";
    const auto names_it = [&](const std::string& pattern) { return fnmatch(pattern.c_str(), dotted.c_str(), 0) == 0; };
    const auto matches_it = [&](const auto& pattern) { return regexec(&*pattern, name.c_str(), 0, nullptr, 0) == 0; };
    if (std::ranges::any_of(excluded_names_, names_it) || std::ranges::any_of(excluded_patterns_, matches_it))
      return false;
  }
  return true;
}

void Quantisation::apply(std::uint32_t index, LayerSpec& layer) const {
  for (const ModelFeature& feature : unmodelled_) layer.add_unmodelled(feature);
  if (storage_.bits == 16) return;
  const auto covers_part = [&](bool is_there, std::string_view part, std::string_view projection) {
    return !is_there || covers(fmt::format("layers.{}.{}.{}", index, part, projection));
  };
  const ModuleNames& names = layer.names;
  const bool has_shared = layer.experts && layer.experts->shared_size != 0;
  layer.quantised = {.attention = covers_part(layer.attention.has_value(), names.attention, "o_proj"),
                     .mlp = covers_part(layer.mlp_size.has_value(), names.mlp, names.down),
                     .shared_expert = covers_part(has_shared, names.shared_expert, names.down),
                     .experts = covers_part(layer.experts.has_value(), names.experts, fmt::format("0.{}", names.down))};
}

}  // namespace attnsim
