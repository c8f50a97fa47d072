// A scenario's keys, as the code that uses them reads them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace attnsim {

struct Key {
  std::string_view name;
  std::string_view fallback;  ///< Empty if the default depends on other keys, or there is none.
  std::string_view help;
};

std::vector<Key> joined(std::initializer_list<std::vector<Key>> groups);

/// Every getter throws an InputError that names the key if its value is of the wrong kind or out of range.
class Settings {
 public:
  using Names = std::set<std::string, std::less<>>;

  Settings(std::map<std::string, std::string> values, std::vector<Key> keys);

  /// Whether the key has a value: its own or a fallback.
  bool has(std::string_view key) const { return !text(key).empty(); }
  bool declares(std::string_view key) const;
  bool is_given(std::string_view key) const { return values_.contains(std::string(key)); }

  std::vector<std::string> given_keys() const;
  /// Those of `keys` that were given, and whose values nothing has asked this or a copy of it for.
  std::vector<std::string> unread(const std::vector<Key>& keys) const;
  /// This, or else a copy whose reads do not count: a key without effect is still checked, and then said to be unused.
  Settings counted_if(bool has_effect) const;
  /// For what the keys ask and a plan does otherwise. Its copies share these.
  void warn(const std::string& text) const { warnings_->insert(text); }
  const Names& warnings() const { return *warnings_; }

  std::string text(std::string_view key) const;
  /// The value, as it is spelled among `options`.
  std::string choice(std::string_view key, const std::vector<std::string>& options) const;
  bool flag(std::string_view key) const;
  std::uint64_t wide_integer(std::string_view key, std::uint64_t low, std::uint64_t high) const;
  std::uint32_t integer(std::string_view key, std::uint32_t low, std::uint32_t high) const {
    return wide_integer(key, low, high);
  }
  std::uint32_t integer_or(std::string_view key, std::uint32_t otherwise, std::uint32_t low, std::uint32_t high) const {
    return has(key) ? integer(key, low, high) : otherwise;
  }

  /// "[a, b]" or "a,b".
  std::vector<std::string> list(std::string_view key) const;
  std::vector<std::uint32_t> integers(std::string_view key, std::uint32_t low, std::uint32_t high) const;

 private:
  std::map<std::string, std::string> values_;
  std::vector<Key> keys_;
  std::shared_ptr<Names> read_ = std::make_shared<Names>();
  std::shared_ptr<Names> warnings_ = std::make_shared<Names>();
};

}  // namespace attnsim
