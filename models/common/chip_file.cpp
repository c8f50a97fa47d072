#include "models/common/chip_file.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "models/common/error.h"
#include "models/common/text.h"
#include "models/common/units.h"
#include "models/common/yaml_text.h"

namespace attnsim {
namespace {

/// A list is the same as its items separated by spaces.
std::string flattened(const YAML::Node& node) {
  if (!node.IsSequence()) return node.as<std::string>();
  std::string text;
  for (const auto& item : node) text += (text.empty() ? "" : " ") + item.as<std::string>();
  return text;
}

/// Undefined if the map has no such key, in any letter case.
YAML::Node member(const YAML::Node& map, const std::string& key) {
  const YAML::Node exact = map[key];
  if (exact) return exact;
  for (const auto& entry : map) {
    if (lowercase(entry.first.Scalar()) == key) return entry.second;
  }
  return exact;
}

/// In `{value: 1,35}` the comma ends the value, and 35 becomes a key.
void refuse_cut_value(const std::string& name, const YAML::Node& map) {
  std::string value;
  for (const auto& entry : map) {
    const std::string key = lowercase(entry.first.Scalar());
    if (!value.empty() && entry.second.IsNull() && parse_number(key)) {
      throw InputError(fmt::format(
          "the value of '{}' is '{},{}'; write one number with no comma, or a list in brackets", name, value, key));
    }
    value = key == "value" ? entry.second.Scalar() : "";
  }
}

ChipField field_of(const std::string& name, const YAML::Node& node) {
  if (node.IsNull() || (node.IsMap() && !member(node, "value")))
    throw InputError(fmt::format("'{}' has no value", name));
  if (!node.IsMap()) return {name, flattened(node), "", "user"};
  refuse_cut_value(name, node);
  const auto text = [&](const char* key, const std::string& otherwise) {
    return member(node, key).as<std::string>(otherwise);
  };
  return {name, flattened(member(node, "value")), text("unit", text("units", "")), text("origin", "user"),
          text("earlier", "")};
}

/// A misspelt `unit` would leave the number in another one.
std::string doubt_about_members(const std::string& name, const YAML::Node& node, const std::string& place) {
  const std::vector<std::string> known = {"value", "unit", "units", "origin", "earlier"};
  if (!node.IsMap()) return "";
  for (const auto& entry : node) {
    const std::string key = lowercase(entry.first.Scalar());
    if (std::ranges::count(known, key) != 0) continue;
    return fmt::format("{}: '{}' in {} is ignored; a field has `value: `, `unit: ` and `origin: `", place,
                       printable(entry.first.Scalar()), name);
  }
  return "";
}

void convert_to(const std::string& unit, ChipField& field, const std::string& place) {
  const auto [value, obstacle] = convert(field.value, field.unit, unit);
  if (!obstacle.empty())
    field.warning = fmt::format("{}: {} is taken as {} {}, since {}", place, field.name, field.value, unit, obstacle);
  if (!unit.empty()) field.unit = unit;
  field.value = value;
}

}  // namespace

ChipFile ChipFile::parse(std::string_view yaml, const std::string& label, const BaseLoader& load_base,
                         bool stands_alone) {
  std::string place = label;
  const YAML::Node root = load_yaml(yaml, label);
  try {
    if (!root.IsMap()) throw InputError("a chip file is a map of fields");
    if (const YAML::Node format = member(root, "format"); format && format.as<int>() > kChipFormatVersion) {
      throw InputError(
          fmt::format("format {} is newer than this attnsim reads ({})", format.as<int>(), kChipFormatVersion));
    }
    const bool names_base = member(root, "base").IsDefined();
    const YAML::Node base = member(root, names_base ? "base" : "architecture");
    if (!base) throw InputError("name the chip to start from, as in `base: blackhole`");
    place = fmt::format("{}:{}", label, base.Mark().line + 1);
    const bool has_base = names_base || !stands_alone;
    ChipFile chip = has_base ? load_base(field_of("base", base).value) : ChipFile{};
    for (ChipField& field : chip.fields_) {
      if (!names_base && !field.earlier.empty()) field = {field.name, field.earlier, field.unit, "an earlier release"};
    }
    std::set<std::string> seen;
    for (const auto& entry : root) {
      const std::string name = lowercase(entry.first.as<std::string>());
      if (name == "base" || name == "format") continue;
      place = fmt::format("{}:{}", label, entry.first.Mark().line + 1);
      ChipField field = field_of(name, entry.second);
      if (!seen.insert(name).second) throw InputError(fmt::format("'{}' is given twice", name));
      ChipField& slot = has_base ? chip.existing(name) : chip.fields_.emplace_back();
      field.warning = doubt_about_members(name, entry.second, place);
      convert_to(slot.unit, field, place);
      if (!stands_alone) field.place = place + ": ";
      slot = std::move(field);
    }
    return chip;
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("{}:{}: {}", label, error.mark.line + 1, error.msg));
  } catch (const InputError& error) {
    // A circle of bases comes by here again and again.
    if (std::string_view(error.what()).find(place + ": ") != std::string_view::npos) throw;
    throw InputError(fmt::format("{}: {}", place, error.what()));
  }
}

const ChipField* ChipFile::find(std::string_view name) const {
  const auto found = std::ranges::find(fields_, name, &ChipField::name);
  return found == fields_.end() ? nullptr : &*found;
}

ChipField& ChipFile::existing(const std::string& name) {
  std::vector<std::string> names;
  for (ChipField& field : fields_) {
    if (field.name == name) return field;
    names.push_back(field.name);
  }
  throw InputError(fmt::format("unknown chip field '{}'{}", name, suggestion(name, names)));
}

void ChipFile::set(const std::string& name, const std::string& value) {
  ChipField& field = existing(name);
  field.value = value;
  field.origin = "user";
  field.warning.clear();
  field.place.clear();
}

const std::string& ChipFile::text(std::string_view name) const {
  const ChipField* field = find(name);
  if (field == nullptr) {
    throw InputError(fmt::format("the chip file lacks '{}'", name));
  }
  return field->value;
}

std::uint32_t ChipFile::integer(std::string_view name, std::uint32_t low, std::uint32_t high) const {
  const std::string& digits = text(name);
  return integer_within(digits, low, high, fmt::format("{}chip.{}", find(name)->place, name));
}

double ChipFile::number(std::string_view name, double low, double high) const {
  const auto value = parse_number(text(name));
  if (!value || *value < low || *value > high) {
    throw InputError(fmt::format("{}chip.{} must be a number from {} to {}, not '{}'", find(name)->place, name, low,
                                 high, text(name)));
  }
  return *value;
}

std::string ChipFile::to_yaml() const {
  YAML::Emitter out;
  out << YAML::BeginMap << YAML::Key << "format" << YAML::Value << kChipFormatVersion;
  for (const ChipField& field : fields_) {
    out << YAML::Key << field.name << YAML::Value << YAML::Flow << YAML::BeginMap;
    out << YAML::Key << "value" << YAML::Value << field.value;
    if (!field.unit.empty()) out << YAML::Key << "unit" << YAML::Value << field.unit;
    out << YAML::Key << "origin" << YAML::Value << field.origin << YAML::EndMap;
  }
  out << YAML::EndMap;
  return std::string(out.c_str()) + "\n";
}

}  // namespace attnsim
