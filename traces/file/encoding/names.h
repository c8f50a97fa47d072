// Catalog entries to and from the content of a block.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "traces/events/catalog.h"
#include "traces/file/encoding/format.h"

namespace attnsim::trace {

/// One number for a table and an id. It is never 0.
constexpr std::uint64_t key_of(Table table, std::uint32_t id) {
  return (static_cast<std::uint64_t>(table) + 1) << 32U | id;
}

/// Encodes the entry behind each id the first time that an event uses it.
class NameEncoder {
 public:
  explicit NameEncoder(const Catalog& catalog) : catalog_(catalog) {}

  void note(const Event& event) {
    note(key_of(Table::kActors, event.actor));
    note(key_of(Table::kSites, event.site));
    note(key_of(Table::kObjects, event.object));
    note(kKeyOfOther[static_cast<std::uint8_t>(event.kind)] | event.other);
  }

  std::size_t pending_bytes() const { return pending_.size(); }
  std::string take_pending() { return std::exchange(pending_, {}); }

 private:
  static constexpr unsigned kRecentBits = 14;
  /// By event kind, the bits that make `Event::other` a key. A switch on the kind would be mispredicted.
  static constexpr auto kKeyOfOther = [] {
    std::array<std::uint64_t, UINT8_MAX + 1> keys{};
    for (std::size_t kind = 0; kind < keys.size(); ++kind) {
      const auto table = table_of_other(static_cast<EventKind>(kind));
      keys[kind] = table ? key_of(*table, 0) : key_of(Table::kLabels, kNone);
    }
    return keys;
  }();

  void note(std::uint64_t key) {
    std::uint64_t& recent = recent_[key * 0x9e3779b97f4a7c15 >> (64 - kRecentBits)];
    if (recent == key) return;
    encode_if_new(key);
    recent = key;
  }
  void encode_if_new(std::uint64_t key);

  const Catalog& catalog_;
  std::unordered_set<std::uint64_t> known_;
  std::array<std::uint64_t, 1U << kRecentBits> recent_{};  ///< A small cache in front of `known_`.
  std::string pending_;
};

/// The entries of a file. An id without one gets a placeholder, such as "actor 7".
class StoredCatalog : public Catalog {
 public:
  Actor actor(ActorId id) const override;
  Object object(ObjectId id) const override;
  Site site(SiteId id) const override;
  std::string label(LabelId id) const override;

 protected:
  /// Adds the entries in a block of names. Throws Corruption.
  void decode_names(std::string_view content);

 private:
  std::unordered_map<ActorId, Actor> actors_;
  std::unordered_map<ObjectId, Object> objects_;
  std::unordered_map<SiteId, Site> sites_;
  std::unordered_map<LabelId, std::string> labels_;
  std::size_t count_ = 0;
};

}  // namespace attnsim::trace
