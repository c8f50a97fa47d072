// Catalog entries to and from the content of a block.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "traces/catalog.h"
#include "traces/file/format.h"

namespace attnsim::trace {

/// Encodes the entry behind each id the first time that an event uses it.
class NameEncoder {
 public:
  explicit NameEncoder(const Catalog& catalog) : catalog_(catalog) {}

  void note(const Event& event) {
    note(Table::kActors, event.actor);
    note(Table::kSites, event.site);
    note(Table::kObjects, event.object);
    if (event.other == kNone) return;
    if (const auto table = table_of_other(event.kind)) note(*table, event.other);
  }

  std::size_t pending_bytes() const { return pending_.size(); }
  std::string take_pending() { return std::exchange(pending_, {}); }

 private:
  static constexpr unsigned kRecentBits = 13;

  void note(Table table, std::uint32_t id) {
    const std::uint64_t key = (static_cast<std::uint64_t>(table) + 1) << 32U | id;
    std::uint64_t& recent = recent_[key * 0x9e3779b97f4a7c15 >> (64 - kRecentBits)];
    if (recent == key) return;
    if (id != kNone && known_.size() < kMaxNames && known_.insert(key).second) encode(table, id);
    recent = key;
  }
  void encode(Table table, std::uint32_t id);

  const Catalog& catalog_;
  std::unordered_set<std::uint64_t> known_;
  std::array<std::uint64_t, 1U << kRecentBits> recent_{};  ///< Spares nearly every event the look-ups in `known_`.
  std::string pending_;
};

/// The entries of a file. An id without one gets a placeholder, such as "actor 7".
class StoredCatalog final : public Catalog {
 public:
  /// Throws Corruption.
  void decode(std::string_view content);

  Actor actor(ActorId id) const override;
  Object object(ObjectId id) const override;
  Site site(SiteId id) const override;
  std::string label(LabelId id) const override;

 private:
  std::unordered_map<ActorId, Actor> actors_;
  std::unordered_map<ObjectId, Object> objects_;
  std::unordered_map<SiteId, Site> sites_;
  std::unordered_map<LabelId, std::string> labels_;
  std::size_t count_ = 0;
};

}  // namespace attnsim::trace
