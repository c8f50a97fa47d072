#include "models/gpu/world.h"

#include "traces/events/text.h"

namespace attnsim::gpu {

trace::RelatedSite World::related(Origin origin, std::string_view does) const {
  return {names.site(origin.site), trace::describe(names.actor(origin.actor)) + " " + std::string(does) + " here"};
}

}  // namespace attnsim::gpu
