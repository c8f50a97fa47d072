#include "kernels/plan/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "base/error.h"
#include "base/text/text.h"

namespace attnsim {

using Kind = KeyType::Kind;

Settings::Settings(std::map<std::string, std::string> values, std::vector<Key> keys,
                   std::shared_ptr<const YAML::Node> program)
    : values_(std::move(values)), keys_(std::move(keys)), program_(std::move(program)) {}

std::vector<std::string> Settings::given_keys() const {
  std::vector<std::string> names;
  names.reserve(values_.size());
  for (const auto& entry : values_) names.push_back(entry.first);
  return names;
}

const Key& Settings::declaration(std::string_view key) const {
  if (const Key* declared = find_key(keys_, key)) return *declared;
  throw std::logic_error(fmt::format("key '{}' is read but not declared", key));
}

const KeyType& Settings::type_of(std::string_view key, Kind read_as) const {
  const KeyType& type = declaration(key).type;
  if (type.kind != read_as) throw std::logic_error(fmt::format("key '{}' is read as another type than its own", key));
  return type;
}

std::string Settings::text(std::string_view key) {
  const std::string_view fallback = declaration(key).fallback;
  used_.emplace(key);
  return is_given(key) ? values_.at(std::string(key)) : std::string(fallback);
}

bool Settings::flag(std::string_view key) {
  type_of(key, Kind::kFlag);
  const std::optional<bool> value = parse_flag(text(key));
  if (!value) throw InputError(key, fmt::format("{} must be true or false, not '{}'", key, text(key)));
  return *value;
}

std::size_t Settings::choice_index(std::string_view key) {
  return index_among(text(key), type_of(key, Kind::kChoice).choices, key);
}

std::string Settings::choice(std::string_view key) { return declaration(key).type.choices[choice_index(key)]; }

std::uint64_t Settings::wide_integer(std::string_view key) {
  return declaration(key).type.kind == Kind::kChoice ? std::stoull(choice(key)) : integer_at_most(key, INT64_MAX);
}

std::uint64_t Settings::integer_at_most(std::string_view key, std::int64_t high) {
  const KeyType& type = type_of(key, Kind::kInteger);
  return integer_within(text(key), type.low, std::min(type.high, high), key);
}

double Settings::number(std::string_view key) {
  const KeyType& type = type_of(key, Kind::kNumber);
  const std::optional<double> value = parse_number(text(key));
  if (value && *value >= static_cast<double>(type.low) && *value <= static_cast<double>(type.high)) return *value;
  throw InputError(key,
                   fmt::format("{} must be a number from {} to {}, not '{}'", key, type.low, type.high, text(key)));
}

std::vector<std::string> Settings::list(std::string_view key) { return split(text(key), "[],; "); }

std::vector<std::uint32_t> Settings::integers(std::string_view key, std::int64_t at_most) {
  const KeyType& type = type_of(key, Kind::kIntegers);
  // "8,192" and "8 192" are numbers to some and lists to others.
  const std::string value = text(key);
  const std::vector<std::string> items = list(key);
  const bool grouped = items.size() > 1 && !value.starts_with('[') && value.find(", ") == std::string::npos &&
                       std::all_of(items.begin() + 1, items.end(), [](const auto& item) { return item.size() == 3; });
  if (items.empty()) throw InputError(key, fmt::format("{} is an empty list", key));
  const bool has_padded_group = std::any_of(items.begin() + 1, items.end(), [](const std::string& item) {
    return item.size() == 3 && item.starts_with('0');
  });
  if (grouped || has_padded_group) {
    throw InputError(key, fmt::format("{}={} is ambiguous: drop the separators{}", key, value,
                                      has_padded_group ? "" : ", or write [" + value + "] for a list"));
  }
  std::vector<std::uint32_t> numbers(items.size());
  std::ranges::transform(items, numbers.begin(), [&](const auto& item) {
    return integer_within(item, type.low, std::min(type.high, at_most), key);
  });
  return numbers;
}

}  // namespace attnsim
