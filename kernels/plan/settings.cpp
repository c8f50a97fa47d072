#include "kernels/plan/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/error.h"
#include "base/text/text.h"

namespace attnsim {

std::vector<Key> joined(std::initializer_list<std::vector<Key>> groups) {
  std::vector<Key> all;
  for (const std::vector<Key>& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Settings::Settings(std::map<std::string, std::string> values, std::vector<Key> keys)
    : values_(std::move(values)), keys_(std::move(keys)) {}

bool Settings::declares(std::string_view key) const { return std::ranges::count(keys_, key, &Key::name) != 0; }

std::vector<std::string> Settings::given_keys() const {
  std::vector<std::string> keys;
  keys.reserve(values_.size());
  for (const auto& entry : values_) keys.push_back(entry.first);
  return keys;
}

std::vector<std::string> Settings::unread(const std::vector<Key>& keys) const {
  std::vector<std::string> names;
  for (const Key& key : keys) {
    if (is_given(key.name) && !read_->contains(key.name)) names.emplace_back(key.name);
  }
  return names;
}

Settings Settings::counted_if(bool has_effect) const {
  Settings copy = *this;
  if (!has_effect) copy.read_ = std::make_shared<Names>();
  return copy;
}

std::string Settings::text(std::string_view key) const {
  const auto declared = std::ranges::find(keys_, key, &Key::name);
  const auto given = values_.find(std::string(key));
  if (declared == keys_.end() && !(key.starts_with("param.") && given != values_.end()))
    throw std::logic_error(fmt::format("key '{}' is read but not declared", key));
  read_->emplace(key);
  return given != values_.end() ? given->second : std::string(declared->fallback);
}

std::string Settings::choice(std::string_view key, const std::vector<std::string>& options) const {
  const std::string value = text(key);
  for (const std::string& option : options) {
    if (lowercase(option) == lowercase(value)) return option;
  }
  throw InputError(fmt::format("{} must be one of {}, not '{}'", key, fmt::join(options, ", "), value));
}

bool Settings::flag(std::string_view key) const {
  const std::optional<bool> value = parse_flag(text(key));
  if (!value) throw InputError(fmt::format("{} must be true or false, not '{}'", key, text(key)));
  return *value;
}

std::uint64_t Settings::wide_integer(std::string_view key, std::uint64_t low, std::uint64_t high) const {
  return integer_within(text(key), static_cast<std::int64_t>(low), static_cast<std::int64_t>(high), key);
}

std::vector<std::string> Settings::list(std::string_view key) const { return split(text(key), "[],; "); }

std::vector<std::uint32_t> Settings::integers(std::string_view key, std::uint32_t low, std::uint32_t high) const {
  // "8,192" and "8 192" are numbers to some and lists to others.
  const std::string value = text(key);
  const std::vector<std::string> items = list(key);
  const bool grouped = items.size() > 1 && !value.starts_with('[') && value.find(", ") == std::string::npos &&
                       std::all_of(items.begin() + 1, items.end(), [](const auto& item) { return item.size() == 3; });
  if (items.empty()) throw InputError(fmt::format("{} is an empty list", key));
  const bool has_padded_group = std::any_of(items.begin() + 1, items.end(), [](const std::string& item) {
    return item.size() == 3 && item.starts_with('0');
  });
  if (grouped || has_padded_group) {
    throw InputError(fmt::format("{}={} is ambiguous: drop the separators{}", key, value,
                                 has_padded_group ? "" : ", or write [" + value + "] for a list"));
  }
  std::vector<std::uint32_t> numbers(items.size());
  std::ranges::transform(items, numbers.begin(),
                         [&](const auto& item) { return integer_within(item, low, high, key); });
  return numbers;
}

}  // namespace attnsim
