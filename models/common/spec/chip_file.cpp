#include "models/common/spec/chip_file.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <bit>
#include <set>

#include "base/error.h"
#include "base/text/text.h"
#include "models/common/spec/units.h"

namespace attnsim {
namespace {

/// A value as text. A list becomes its items, separated by spaces.
std::string flattened(const YAML::Node& node) {
  if (!node.IsSequence()) return node.as<std::string>();
  std::string text;
  for (const auto& item : node) text += (text.empty() ? "" : " ") + item.as<std::string>();
  return text;
}

/// The map's value for a key in any letter case; an undefined node if it has none.
YAML::Node member(const YAML::Node& map, const std::string& key) {
  const YAML::Node exact = map[key];
  if (exact) return exact;
  for (const auto& entry : map) {
    if (lowercase(entry.first.Scalar()) == key) return entry.second;
  }
  return exact;
}

void check_members(const std::string& name, const YAML::Node& map) {
  const std::vector<std::string> known = {"value", "unit", "origin"};
  std::set<std::string> seen;
  for (const auto& entry : map) {
    const std::string key = lowercase(entry.first.Scalar());
    if (!seen.insert(key).second) throw InputError(fmt::format("{} has '{}' twice", name, key));
    if (std::ranges::count(known, key) != 0) continue;
    throw InputError(fmt::format(
        "{} has the unknown member '{}'{} (a field has `value: `, `unit: ` and `origin: `, and a comma ends each)",
        name, entry.first.Scalar(), suggestion(key, known)));
  }
}

ChipField field_of(const std::string& name, const YAML::Node& node) {
  if (node.IsMap()) check_members(name, node);
  if (node.IsNull() || (node.IsMap() && !member(node, "value")))
    throw InputError(fmt::format("'{}' has no value", name));
  if (!node.IsMap()) return {name, flattened(node), "", "user"};
  const YAML::Node unit = member(node, "unit");
  return {name, flattened(member(node, "value")), unit && !unit.IsNull() ? flattened(unit) : "",
          member(node, "origin").as<std::string>("user")};
}

}  // namespace

ChipFile ChipFile::parse(const YAML::Node& root, const std::string& label, const BaseLoader& load_base,
                         bool stands_alone) {
  std::string place = label;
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
    std::set<std::string> seen;
    for (const auto& entry : root) {
      const std::string name = lowercase(entry.first.as<std::string>());
      place = fmt::format("{}:{}", label, entry.first.Mark().line + 1);
      if (!seen.insert(name).second) throw InputError(fmt::format("'{}' is given twice", name));
      if (name == "base" || name == "format") continue;
      ChipField& slot = has_base ? chip.existing(name) : chip.fields_.emplace_back();
      ChipField field = field_of(name, entry.second);
      if (has_base && !field.unit.empty()) field.value = converted(field.value, field.unit, slot.unit);
      if (has_base) field.unit = slot.unit;
      if (!stands_alone) field.place = place + ": ";
      slot = std::move(field);
    }
    return chip;
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("{}:{}: {}", label, error.mark.line + 1, error.msg));
  } catch (const InputError& error) {
    // If chip files name each other as their base, the error passes here many times, but should name each place once.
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
  throw InputError("chip." + name, fmt::format("unknown chip field '{}'{}", name, suggestion(name, names)));
}

void ChipFile::set(const std::string& name, const std::string& value) {
  ChipField& field = existing(name);
  field.value = value;
  field.origin = "user";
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

std::uint32_t ChipFile::power_of_two(std::string_view name, std::uint32_t low, std::uint32_t high) const {
  const std::uint32_t value = integer(name, low, high);
  if (std::has_single_bit(value)) return value;
  throw InputError("chip." + std::string(name),
                   fmt::format("{}chip.{} must be a power of two, not {}", find(name)->place, name, value));
}

double ChipFile::number(std::string_view name, double low, double high) const {
  const auto value = parse_number(text(name));
  if (!value || *value < low || *value > high) {
    throw InputError("chip." + std::string(name), fmt::format("{}chip.{} must be a number from {} to {}, not '{}'",
                                                              find(name)->place, name, low, high, text(name)));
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
