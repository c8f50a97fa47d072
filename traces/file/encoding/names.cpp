#include "traces/file/encoding/names.h"

#include "traces/file/encoding/fields.h"

namespace attnsim::trace {

void NameEncoder::encode_if_new(std::uint64_t key) {
  const auto table = static_cast<Table>((key >> 32U) - 1);
  const auto id = static_cast<std::uint32_t>(key);
  if (id == kNone || known_.size() == kMaxNames || !known_.insert(key).second) return;

  // The entry is built apart, so that a look-up which throws leaves no half of one behind.
  std::string entry;
  const auto append_name = [&](std::string_view name) { append_text(entry, name.substr(0, kMaxNameBytes)); };
  append_number(entry, static_cast<std::uint8_t>(table));
  append_number(entry, id);
  switch (table) {
    case Table::kActors: {
      const Actor actor = catalog_.actor(id);
      append_number(entry, static_cast<std::uint8_t>(actor.kind));
      append_name(actor.core);
      append_name(actor.name);
      break;
    }
    case Table::kObjects: {
      const Object object = catalog_.object(id);
      append_number(entry, static_cast<std::uint8_t>(object.kind));
      append_name(object.core);
      append_name(object.name);
      append_number(entry, object.capacity);
      break;
    }
    case Table::kSites: {
      const Site site = catalog_.site(id);
      append_name(site.source);
      append_name(site.text);
      break;
    }
    case Table::kLabels: append_text(entry, catalog_.label(id).substr(0, kMaxLabelBytes)); break;
  }
  pending_ += entry;
}

void StoredCatalog::decode_names(std::string_view content) {
  FieldReader fields(content);
  const auto name = [&] { return std::string(fields.text(kMaxNameBytes)); };
  while (!fields.at_end()) {
    if (++count_ > kMaxNames) throw Corruption("it has too many names");
    const auto table = static_cast<Table>(fields.number(static_cast<std::uint8_t>(Table::kLabels)));
    const auto id = static_cast<std::uint32_t>(fields.number(kNone - 1));
    switch (table) {
      case Table::kActors: actors_[id] = {static_cast<ActorKind>(fields.number(UINT8_MAX)), name(), name()}; break;
      case Table::kObjects:
        objects_[id] = {static_cast<ObjectKind>(fields.number(UINT8_MAX)), name(), name(),
                        static_cast<std::int64_t>(fields.number())};
        break;
      case Table::kSites: sites_[id] = {name(), name()}; break;
      case Table::kLabels: labels_[id] = fields.text(kMaxLabelBytes); break;
    }
  }
}

Actor StoredCatalog::actor(ActorId id) const {
  const auto found = actors_.find(id);
  return found != actors_.end() ? found->second : Actor{.name = "actor " + std::to_string(id)};
}

Object StoredCatalog::object(ObjectId id) const {
  const auto found = objects_.find(id);
  return found != objects_.end() ? found->second
                                 : Object{.kind = ObjectKind::kResource, .name = "object " + std::to_string(id)};
}

Site StoredCatalog::site(SiteId id) const {
  const auto found = sites_.find(id);
  return found != sites_.end() ? found->second : Site{};
}

std::string StoredCatalog::label(LabelId id) const {
  const auto found = labels_.find(id);
  return found != labels_.end() ? found->second : "label " + std::to_string(id);
}

}  // namespace attnsim::trace
