// The fields of a Hugging Face config.json, read by name.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace attnsim {

/// A field is understood once it has been asked for. Null counts as absent, and a list gives its value for the selected
/// layer. The getters take a field's names in order of preference, and throw InputError for a value of the wrong kind.
class ConfigFields {
 public:
  using Names = std::initializer_list<std::string_view>;

  /// Those of the language model, whatever the file wraps it in.
  ConfigFields(const std::string& path, std::string_view text);

  const std::string& path() const { return path_; }
  bool is_nested() const { return is_nested_; }
  /// `model_type`, or else the start of a class name such as LlamaForCausalLM. Empty if the config has neither.
  std::string type();
  /// Adds the members of a JSON object, except where the config has a value or a null of its own.
  void add_defaults(std::string_view object);

  /// That layer's fields in `per_layer_config` then hide the model's.
  void select_layer(std::uint32_t index);
  std::uint32_t layer() const { return layer_; }
  /// The names of the selected layer's own fields that are not understood.
  std::vector<std::string> others_of_layer() const;

  /// In lower case; empty if absent.
  std::string text(Names names);
  /// The first that is not 0; else 0.
  std::uint32_t count(Names names);
  /// 0 or more.
  double number(Names names, double otherwise);
  double positive(Names names, double otherwise);
  /// Whether any has a value other than false, 0 or an empty one. A list is taken as a whole.
  bool is_set(Names names);
  bool is_false(std::string_view name);
  bool has(std::string_view name) const;
  /// All of a list, in lower case.
  std::vector<std::string> list(std::string_view name);
  /// Whether a list of layers' indices has the selected one.
  bool lists_layer(std::string_view name);
  /// The fields of an object. There are none if it is absent, or if it is no object, which is then not understood.
  ConfigFields part(std::string_view name);

  /// Takes fields as understood without reading them. `patterns` are a shell's, apart by spaces.
  void accept(std::string_view patterns);
  bool is_understood(std::string_view name) const { return understood_.contains(name); }
  /// The names of the fields that have a value and are not understood.
  std::vector<std::string> others() const;

  /// As JSON, without the fields of no effect, and without the insides of objects that no reader needs.
  std::string needed_part();

 private:
  ConfigFields(std::string path, const nlohmann::json& fields, std::uint32_t layer);
  const nlohmann::json& field(std::string_view name) const;
  const nlohmann::json& read(std::string_view name);
  const nlohmann::json& for_layer(const nlohmann::json& value) const;

  std::string path_;
  std::shared_ptr<nlohmann::json> fields_;
  const nlohmann::json* layer_fields_ = nullptr;  ///< Within `fields_`, if the selected layer has its own.
  std::set<std::string, std::less<>> understood_;
  std::uint32_t layer_ = 0;
  bool is_nested_ = false;
};

}  // namespace attnsim
