#include "models/gpu/world.h"

#include "traces/text.h"

namespace attnsim::gpu {

void World::raise(FindingKind kind, Origin origin, const std::function<Diagnosis()>& describe) {
  const trace::Finding* finding = findings.raise(kind, origin, now(), describe);
  if (finding == nullptr) return;
  emit({.kind = trace::EventKind::kFinding,
        .detail = static_cast<std::uint8_t>(finding->severity),
        .actor = origin.actor,
        .site = origin.site,
        .other = names.label_of(std::string(trace::name_of(kind)) + ": " + finding->message)});
}

trace::RelatedSite World::related(Origin origin, std::string_view does) const {
  return {names.site(origin.site), trace::describe(names.actor(origin.actor)) + " " + std::string(does) + " here"};
}

}  // namespace attnsim::gpu
