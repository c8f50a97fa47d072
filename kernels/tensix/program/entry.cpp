#include "kernels/tensix/program/entry.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "base/error.h"
#include "base/text/text.h"

namespace attnsim::user_program {

Entry::Entry(const YAML::Node& node, std::string path, const std::vector<std::string>& known) : path_(std::move(path)) {
  if (!node.IsMap())
    throw InputError(path_, fmt::format("{} must be a map with the fields {}", path_, fmt::join(known, ", ")));
  for (const auto& member : node) {
    const std::string field = lowercase(member.first.Scalar());
    if (std::ranges::count(known, field) == 0) {
      if (parse_number(field) && !fields_.empty() && fields_.back().first != "cores") {
        fail(fields_.back().first, fmt::format("is cut at the comma before {}; write one number with no comma, or a "
                                               "list in brackets",
                                               field));
      }
      const char* hint = parse_integer(field.substr(0, 1)) ? "; put coordinates in quotes, as in cores: \"0,0\"" : "";
      throw InputError(path_,
                       fmt::format("{} has the unknown field '{}'{}{}", path_, field, suggestion(field, known), hint));
    }
    if (has(field)) fail(field, "is given twice");
    fields_.emplace_back(field, member.second);
  }
}

void Entry::fail(const std::string& field, const std::string& why) const {
  throw InputError(path_of(field), path_of(field) + " " + why);
}

void Entry::warn_if_given(const std::vector<std::string>& fields, const std::string& why, Settings& settings) const {
  for (const std::string& field : fields) {
    if (has(field)) settings.warn(fmt::format("{} has no effect {}", path_of(field), why));
  }
}

YAML::Node Entry::node_of(const std::string& field) const {
  const auto found = std::ranges::find(fields_, field, [](const auto& member) { return member.first; });
  return found == fields_.end() ? YAML::Node() : found->second;
}

bool Entry::has(const std::string& field) const { return !node_of(field).IsNull(); }

std::string Entry::text(const std::string& field) const {
  if (!node_of(field).IsScalar()) fail(field, has(field) ? "must be a single value" : "is missing");
  return node_of(field).Scalar();
}

std::string Entry::choice(const std::string& field, const std::vector<std::string>& options) const {
  std::string value = lowercase(text(field));
  if (std::ranges::count(options, value) == 0)
    fail(field, fmt::format("must be one of {}, not '{}'", fmt::join(options, ", "), value));
  return value;
}

std::uint32_t Entry::integer(const std::string& field, std::uint32_t low, std::uint32_t high) const {
  return integer_within(text(field), low, high, path_of(field));
}

bool Entry::flag(const std::string& field) const {
  const std::optional<bool> value = parse_flag(text_or(field, "false"));
  if (!value) fail(field, "must be true or false");
  return *value;
}

tensix::Cores Entry::cores(const std::string& field, const tensix::ChipSpec& chip) const {
  if (!has(field)) fail(field, "is missing");
  return parse_cores(fmt::format("{}", fmt::join(texts(field), " ")), chip, path_of(field));
}

TileFormat Entry::tile_format() const {
  const std::string name = text_or("format", "bf16");
  const std::string shape = lowercase(text_or("tile", "32x32"));
  constexpr std::array<std::string_view, 7> kUnmodelled = {"fp16", "float16", "bfp8", "bfp4", "bfp2_b", "tf32", "int8"};
  if (std::ranges::count(kUnmodelled, lowercase(name)) != 0)
    throw NotModelled(fmt::format("{}: the format {} is not modelled", path_, name));
  if (shape != "32x32" && shape != "16x32")
    throw NotModelled(fmt::format("{}: tiles are modelled as 32x32 or 16x32, not {}", path_, shape));
  return {format_named(name, path_of("format")), shape == "16x32" ? kFaceSide : kTileSide};
}

std::vector<std::string> Entry::texts(const std::string& field) const {
  return texts_of(node_of(field), path_of(field));
}

std::vector<Entry> Entry::list(const std::string& field, const std::vector<std::string>& known) const {
  if (has(field) && !node_of(field).IsSequence()) fail(field, "must be a list");
  std::vector<Entry> entries;
  for (const auto& item : node_of(field))
    entries.emplace_back(item, fmt::format("{}.{}", path_of(field), entries.size()), known);
  return entries;
}

std::vector<std::pair<std::string, YAML::Node>> Entry::members(const std::string& field) const {
  if (has(field) && !node_of(field).IsMap()) fail(field, "must be a map");
  std::vector<std::pair<std::string, YAML::Node>> all;
  for (const auto& member : node_of(field)) {
    const std::string& name = member.first.Scalar();
    if (std::ranges::any_of(all, [&](const auto& earlier) { return earlier.first == name; }))
      fail(field, "has '" + name + "' twice");
    all.emplace_back(name, member.second);
  }
  return all;
}

std::vector<std::string> texts_of(const YAML::Node& node, const std::string& path) {
  if (node.IsScalar()) return {node.Scalar()};
  if (node.IsMap()) throw InputError(path, path + " must be a list");
  std::vector<std::string> texts;
  for (const auto& item : node) {
    if (!item.IsScalar()) throw InputError(path, fmt::format("{}.{} must be a single value", path, texts.size()));
    texts.push_back(item.Scalar());
  }
  return texts;
}

tensix::Cores parse_cores(const std::string& text, const tensix::ChipSpec& chip, const std::string& path) try {
  std::string packed;
  for (const std::string& piece : split(text, " ;")) {
    const bool continues = packed.empty() || packed.ends_with(',') || packed.ends_with('-') || piece.starts_with(',') ||
                           piece.starts_with('-');
    packed += (continues ? "" : " ") + piece;
  }
  std::vector<bool> chosen(chip.core_count(), lowercase(packed) == "all");
  for (const std::string& range : split(chosen.front() ? "" : packed, " ")) {
    std::vector<std::uint32_t> numbers;
    for (const std::string& number : split(range, ",-")) {
      const bool is_x = numbers.size() % 2 == 0;
      numbers.push_back(integer_within(number, 0, (is_x ? chip.grid_width() : chip.grid_height()) - 1,
                                       fmt::format("each {} in {} on {}", is_x ? "x" : "y", path, chip.name)));
    }
    const bool is_rectangle = numbers.size() == 4 && std::ranges::count(range, '-') == 1 && numbers[0] <= numbers[2] &&
                              numbers[1] <= numbers[3];
    if (!is_rectangle && (numbers.size() != 2 || range.find('-') != std::string::npos)) {
      throw InputError(fmt::format(R"({} must be "x,y" or a rectangle such as "0,0-7,7", not '{}')", path, text));
    }
    for (std::uint32_t y = numbers[1]; y <= numbers.back(); ++y) {
      for (std::uint32_t x = numbers[0]; x <= numbers[numbers.size() - 2]; ++x) chosen[chip.index_of({x, y})] = true;
    }
  }
  tensix::Cores cores;
  for (std::uint32_t index = 0; index < chosen.size(); ++index) {
    if (chosen[index]) cores.push_back(chip.core_at(index));
  }
  if (cores.empty()) throw InputError(path + " names no core");
  return cores;
} catch (const InputError& error) {
  throw InputError(path, error.what());
}

}  // namespace attnsim::user_program
