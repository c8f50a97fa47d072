#include "kernels/plan/key.h"

#include <algorithm>
#include <stdexcept>

namespace attnsim {

bool Key::covers(std::string_view given) const {
  return name.ends_with(".NAME") ? given.starts_with(name.substr(0, name.find('.') + 1)) : given == name;
}

const Key* find_key(const std::vector<Key>& keys, std::string_view name) {
  const auto found = std::ranges::find_if(keys, [&](const Key& key) { return key.covers(name); });
  return found != keys.end() ? &*found : nullptr;
}

std::vector<Key> joined(std::initializer_list<std::vector<Key>> groups) {
  std::vector<Key> all;
  for (const std::vector<Key>& group : groups) {
    for (const Key& key : group) {
      const auto earlier = std::ranges::find(all, key.name, &Key::name);
      (earlier != all.end() ? *earlier : all.emplace_back()) = key;
    }
  }
  return all;
}

std::vector<Key> with_default(std::vector<Key> keys, std::string_view name, std::string_view fallback) {
  const auto key = std::ranges::find(keys, name, &Key::name);
  if (key == keys.end()) throw std::logic_error("a default for the undeclared key " + std::string(name));
  key->fallback = fallback;
  return keys;
}

namespace keys {

using Kind = KeyType::Kind;

KeyType text() { return {Kind::kText}; }
KeyType flag() { return {Kind::kFlag}; }
KeyType integer(std::int64_t low, std::int64_t high) { return {Kind::kInteger, low, high}; }
KeyType integers(std::int64_t low, std::int64_t high) { return {Kind::kIntegers, low, high}; }
KeyType number(std::int64_t low, std::int64_t high) { return {Kind::kNumber, low, high}; }
KeyType one_of(std::vector<std::string> choices) { return {.kind = Kind::kChoice, .choices = std::move(choices)}; }
KeyType list() { return {Kind::kList}; }
KeyType path(KeyType::Follow follow) { return {.kind = Kind::kPath, .follow = follow}; }
KeyType name_or_path(KeyType::ListNames names, KeyType::Follow follow) {
  return {.kind = Kind::kNameOrPath, .names = names, .follow = follow};
}

}  // namespace keys
}  // namespace attnsim
