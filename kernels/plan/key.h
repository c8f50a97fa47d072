// The declaration of a key. Reading, error messages, help, completion and docs/keys.md all follow from it:
//
//   using namespace keys;
//   return {shape("batch", integer(1, 4096), "1", "Sequences"),
//           tuning("kv_read", one_of({"block", "tile"}), "block", "What one transaction reads")};
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace attnsim {

class Inputs;

enum class KeyRole : std::uint8_t {
  kShape,    ///< Says which problem is solved. A sweep names a winner for each shape.
  kStorage,  ///< Says how the data is stored or rounded.
  kTuning,   ///< Says how the kernel goes about the problem.
  kCode,     ///< Brings the user's own code, which is checked more closely and has no measured accuracy.
  kOption,   ///< Anything else, such as a seed or a limit.
};

/// The values that a key takes.
struct KeyType {
  enum class Kind : std::uint8_t { kText, kFlag, kInteger, kIntegers, kNumber, kChoice, kList, kPath, kNameOrPath };
  using ListNames = std::vector<std::string> (*)();
  using Follow = void (*)(const std::string& value, Inputs& inputs);

  Kind kind = Kind::kText;
  std::int64_t low = 0;  ///< The range of a number, both ends included.
  std::int64_t high = 0;
  std::vector<std::string> choices;
  ListNames names = nullptr;  ///< Lists the names that a kNameOrPath takes.
  /// For a path that leads to further files, as a folder does: makes `inputs` read or note each of them. A sweep's
  /// fingerprint then covers them, and no output replaces one.
  Follow follow = nullptr;
};

struct Key {
  std::string_view name;  ///< One that ends in ".NAME", as "param.NAME" does, stands for every key with that prefix.
  KeyRole role;
  KeyType type;
  std::string_view fallback;  ///< The default. Empty if it depends on other keys, or there is none.
  std::string_view help;      ///< What the key means. Its range and choices are shown beside this text.

  /// Whether this declares the key that a user writes as `given`.
  bool covers(std::string_view given) const;
};

/// Null if no key covers `name`.
const Key* find_key(const std::vector<Key>& keys, std::string_view name);
/// The keys of all the groups, in order. A key that is declared again replaces the earlier one, in its place.
std::vector<Key> joined(std::initializer_list<std::vector<Key>> groups);
/// `keys`, with another default for the one called `name`.
std::vector<Key> with_default(std::vector<Key> keys, std::string_view name, std::string_view fallback);

/// The words of a declaration: ROLE(name, TYPE, default, help).
namespace keys {

template <KeyRole kRole>
Key declared(std::string_view name, const KeyType& type, std::string_view fallback, std::string_view help) {
  return {name, kRole, type, fallback, help};
}
inline constexpr auto& shape = declared<KeyRole::kShape>;
inline constexpr auto& storage = declared<KeyRole::kStorage>;
inline constexpr auto& tuning = declared<KeyRole::kTuning>;
inline constexpr auto& code = declared<KeyRole::kCode>;
inline constexpr auto& option = declared<KeyRole::kOption>;

/// Text that the kernel parses itself.
KeyType text();
KeyType flag();
KeyType integer(std::int64_t low, std::int64_t high = INT64_MAX);
/// One whole number, or a list of them.
KeyType integers(std::int64_t low, std::int64_t high);
/// A number that may have a fraction.
KeyType number(std::int64_t low, std::int64_t high = INT64_MAX);
KeyType one_of(std::vector<std::string> choices);
/// A list of words.
KeyType list();
/// A file or a folder. In a scenario file it leads from that file's folder.
KeyType path(KeyType::Follow follow = nullptr);
/// A path if the value has a slash or a data file's extension, and otherwise a name.
KeyType name_or_path(KeyType::ListNames names = nullptr, KeyType::Follow follow = nullptr);

}  // namespace keys
}  // namespace attnsim
