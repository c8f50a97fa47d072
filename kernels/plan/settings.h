// The values of a run's keys, read by name and checked against their declarations.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/plan/key.h"

namespace YAML {
class Node;
}

namespace attnsim {

/// Reading a key marks it as used, so a plan takes `Settings&`. The user is warned of a given key that stays unused.
/// A getter throws an InputError about the key if its value is of the wrong type or out of range.
class Settings {
 public:
  using Names = std::set<std::string, std::less<>>;

  Settings(std::map<std::string, std::string> values, std::vector<Key> keys,
           std::shared_ptr<const YAML::Node> program = {});

  /// Whether the key has a value, given or by default. This counts as reading it.
  bool has(std::string_view key) { return !text(key).empty(); }
  bool declares(std::string_view key) const { return find_key(keys_, key) != nullptr; }
  bool is_given(std::string_view key) const { return values_.contains(std::string(key)); }
  std::vector<std::string> given_keys() const;

  /// The scenario's `program`, which is a tree and not text. Null if it has none.
  const YAML::Node* program() const { return program_.get(); }
  /// The value as it was written, whatever the key's type.
  std::string text(std::string_view key);
  bool flag(std::string_view key);
  /// The value as the declaration spells it.
  std::string choice(std::string_view key);
  /// The value's place among the declared choices, as an enum that lists them in the same order.
  template <typename Enum>
  Enum choice_as(std::string_view key) {
    return static_cast<Enum>(choice_index(key));
  }
  /// Also reads a choice among numbers.
  std::uint64_t wide_integer(std::string_view key);
  std::uint32_t integer(std::string_view key) { return wide_integer(key); }
  std::uint32_t integer_or(std::string_view key, std::uint32_t otherwise) {
    return has(key) ? integer(key) : otherwise;
  }
  /// Narrows the declared range, for a limit that depends on the chip or on other keys.
  std::uint64_t integer_at_most(std::string_view key, std::int64_t high);
  double number(std::string_view key);
  /// Reads "[a, b]" or "a,b".
  std::vector<std::string> list(std::string_view key);
  std::vector<std::uint32_t> integers(std::string_view key, std::int64_t at_most = INT64_MAX);

  /// Marks a key as unused although it was read, because its value turned out to have no effect.
  void disregard(std::string_view key) { used_.erase(std::string(key)); }
  bool is_used(std::string_view key) const { return used_.contains(key); }

  /// Tells the user that the plan departs from what the keys ask.
  void warn(const std::string& text) { warnings_.insert(text); }
  const Names& warnings() const { return warnings_; }

 private:
  const Key& declaration(std::string_view key) const;
  const KeyType& type_of(std::string_view key, KeyType::Kind read_as) const;
  std::size_t choice_index(std::string_view key);

  std::map<std::string, std::string> values_;
  std::vector<Key> keys_;
  std::shared_ptr<const YAML::Node> program_;
  Names used_;
  Names warnings_;
};

}  // namespace attnsim
