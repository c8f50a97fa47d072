#include "kernels/workloads/model/config_fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "base/error.h"
#include "base/text/text.h"
#include "kernels/workloads/model/model_features.h"

namespace attnsim {
namespace {

/// Python's json module writes Infinity and NaN, which JSON lacks. They become 0.
std::string without_non_finite(std::string_view text) {
  std::string clean(text);
  bool in_string = false;
  for (std::size_t at = 0; at < clean.size(); ++at) {
    if (clean[at] == '"') in_string = !in_string;
    if (in_string && clean[at] == '\\') ++at;
    for (const std::string_view word : {"Infinity", "NaN"}) {
      if (!in_string && text.substr(at).starts_with(word))
        clean.replace(at, word.size(), fmt::format("{:<{}}", 0, word.size()));
    }
  }
  return clean;
}

nlohmann::json parse_config(const std::string& path, std::string_view text) {
  constexpr int kMostDepth = 32;
  const auto limit_depth = [&](int depth, nlohmann::json::parse_event_t /*event*/, nlohmann::json& /*value*/) {
    if (depth > kMostDepth) throw InputError(fmt::format("{} is nested more than {} deep", path, kMostDepth));
    return true;
  };
  try {
    nlohmann::json root = nlohmann::json::parse(without_non_finite(text), limit_depth, true, true);
    if (!root.is_object()) throw InputError(path + " is not a JSON object");
    return root;
  } catch (const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(fmt::format("{} is not JSON: {}", path, printable(what.substr(what.find("] ") + 2))));
  }
}

std::string text_of_value(const nlohmann::json& value) {
  if (value.is_null()) return "";
  return lowercase(value.is_string() ? value.get<std::string>() : value.dump());
}

bool is_set_value(const nlohmann::json& value) {
  if (value.is_structured()) return !value.empty();
  const std::string text = text_of_value(value);
  return !value.is_null() && parse_flag(text) != false && parse_number(text) != 0.0;
}

/// Copies those of the named members of `from` that `fields` lacks.
void adopt(nlohmann::json& fields, const nlohmann::json& from, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (from.contains(name) && fields.value(name, nlohmann::json()).is_null()) fields[name] = from[name];
  }
}

}  // namespace

ConfigFields::ConfigFields(std::string path, const nlohmann::json& fields, std::uint32_t layer)
    : path_(std::move(path)), fields_(std::make_shared<nlohmann::json>(fields)), layer_(layer) {}

ConfigFields::ConfigFields(const std::string& path, std::string_view text)
    : ConfigFields(path, parse_config(path, text), 0) {
  nlohmann::json& fields = *fields_;
  for (const char* wrapper : {"thinker_config", "text_config", "llm_config", "language_config"}) {
    if (!field(wrapper).is_object()) continue;
    const nlohmann::json outer = std::exchange(fields, nlohmann::json(fields[wrapper]));
    adopt(fields, outer, {"model_type", "quantization_config", "quantization"});
    // The wrapper owns the output head.
    if (outer.value("tie_word_embeddings", nlohmann::json()).is_boolean())
      fields["tie_word_embeddings"] = outer["tie_word_embeddings"];
    is_nested_ = true;
  }
  for (const char* group : {"attn_config", "ffn_config"}) {
    const nlohmann::json members = field(group);
    if (members.is_object()) fields.insert(members.begin(), members.end());
    fields.erase(group);
  }
  const nlohmann::json quantisation = field("quantization_config");
  adopt(fields, quantisation, {"kv_cache_scheme", "kv_cache_quant_algo"});
}

const nlohmann::json& ConfigFields::field(std::string_view name) const {
  static const nlohmann::json absent;
  if (layer_fields_ != nullptr && layer_fields_->contains(name)) return *layer_fields_->find(name);
  const auto found = fields_->find(name);
  return found == fields_->end() ? absent : *found;
}

const nlohmann::json& ConfigFields::read(std::string_view name) {
  const bool is_there = fields_->contains(name) || (layer_fields_ != nullptr && layer_fields_->contains(name));
  if (is_there && !is_understood(name)) understood_.emplace(name);
  return field(name);
}

const nlohmann::json& ConfigFields::for_layer(const nlohmann::json& value) const {
  if (!value.is_array()) return value;
  return value.empty() ? field("") : value[layer_ % value.size()];
}

std::string ConfigFields::type() {
  std::string name = text({"model_type"});
  const std::vector<std::string> classes = list("architectures");
  if (!name.empty() || classes.empty()) return name;
  return classes.front().substr(0, std::min(classes.front().rfind("for"), classes.front().rfind("lmhead")));
}

void ConfigFields::add_defaults(std::string_view object) {
  const nlohmann::json defaults = nlohmann::json::parse(object);
  fields_->insert(defaults.begin(), defaults.end());
}

void ConfigFields::select_layer(std::uint32_t index) {
  layer_ = index;
  layer_fields_ = nullptr;
  for (const auto& member : read("per_layer_config").items()) {
    // transformers pads the indices with zeros.
    const std::optional<double> listed = parse_number(member.key());
    if (!listed || !member.value().is_object())
      throw InputError(fmt::format("per_layer_config in {} must give layers' indices their fields", path_));
    if (*listed == index) layer_fields_ = &member.value();
  }
}

std::vector<std::string> ConfigFields::others_of_layer() const {
  if (layer_fields_ == nullptr) return {};
  ConfigFields own(path_, *layer_fields_, layer_);
  own.understood_ = understood_;
  return own.others();
}

std::string ConfigFields::text(Names names) {
  std::string first;
  for (const std::string_view name : names) {
    const nlohmann::json& value = for_layer(read(name));
    if (first.empty()) first = text_of_value(value);
  }
  return first;
}

std::uint32_t ConfigFields::count(Names names) {
  std::uint32_t first = 0;
  for (const std::string_view name : names) {
    const std::string digits = text({name});
    if (first == 0 && !digits.empty())
      first = integer_within(digits, 0, INT32_MAX, fmt::format("{} in {}", name, path_));
  }
  return first;
}

double ConfigFields::number(Names names, double otherwise) {
  const std::string digits = text(names);
  if (digits.empty()) return otherwise;
  const double value = parse_number(digits).value_or(-1);
  if (value >= 0 && std::isfinite(value)) return value;
  throw InputError(
      fmt::format("{} in {} must be a positive number, not '{}'", *names.begin(), path_, printable(digits)));
}

double ConfigFields::positive(Names names, double otherwise) {
  const double value = number(names, otherwise);
  if (value > 0 || text(names).empty()) return value;
  throw InputError(fmt::format("{} in {} must be a positive number, not 0", *names.begin(), path_));
}

bool ConfigFields::is_set(Names names) {
  return std::ranges::count_if(names, [&](std::string_view name) { return is_set_value(read(name)); }) != 0;
}

bool ConfigFields::is_false(std::string_view name) { return parse_flag(text({name})) == false; }

bool ConfigFields::has(std::string_view name) const { return !field(name).is_null(); }

std::vector<std::string> ConfigFields::list(std::string_view name) {
  std::vector<std::string> all;
  for (const nlohmann::json& value : read(name)) all.push_back(text_of_value(value));
  return all;
}

bool ConfigFields::lists_layer(std::string_view name) {
  const nlohmann::json& indices = read(name);
  return std::find(indices.begin(), indices.end(), nlohmann::json(layer_)) != indices.end();
}

ConfigFields ConfigFields::part(std::string_view name) {
  const nlohmann::json& value = for_layer(field(name));
  if (value.is_object()) read(name);
  return {path_, value.is_object() ? value : nlohmann::json::object(), layer_};
}

void ConfigFields::accept(std::string_view patterns) {
  for (const std::string& name : others()) {
    if (matches_any(patterns, name)) understood_.insert(name);
  }
}

std::vector<std::string> ConfigFields::others() const {
  std::vector<std::string> names;
  for (const auto& member : fields_->items()) {
    if (!member.value().is_null() && !is_understood(member.key())) names.push_back(member.key());
  }
  return names;
}

std::string ConfigFields::needed_part() {
  constexpr std::string_view kQuantisationFields =
      "quant_method quant_algo fmt bits w_bit group_size q_group_size zero_point sym config_groups "
      "modules_to_not_convert ignore ignored_layers exclude_modules";
  nlohmann::json needed = {{"model_type", type()}};
  for (const auto& member : fields_->items()) {
    const std::string& name = member.key();
    if (name == "architectures" || (!is_understood(name) && is_harmless_field(name))) continue;
    nlohmann::json value = member.value();
    if (value.is_object() && !is_understood(name)) value = !value.empty();
    if (value.is_object() && !value.empty() && name == "quantization_config") {
      value = {{"quant_method", ""}};
      for (const auto& inner : member.value().items()) {
        if (matches_any(kQuantisationFields, inner.key())) value[inner.key()] = inner.value();
      }
    }
    needed.emplace(name, value);
  }
  return needed.dump();
}

}  // namespace attnsim
