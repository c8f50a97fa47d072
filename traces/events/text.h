// The words for the actors, objects and kinds of event in a trace.
#pragma once

#include <string>
#include <string_view>

#include "base/text/text.h"
#include "traces/events/catalog.h"

namespace attnsim::trace {

/// "ncrisc on core 0,0", or "the host".
std::string describe(const Actor& actor);

/// "buffer 'data'", "semaphore 0".
std::string describe(const Object& object);

/// The snake_case names used in exports; "unknown" for a number that this release does not define.
std::string_view name_of(EventKind kind);
std::string_view name_of(WaitKind kind);
std::string_view name_of(TransferKind kind);
std::string_view name_of(SignalKind kind);
std::string_view name_of(Lapse lapse);

}  // namespace attnsim::trace
