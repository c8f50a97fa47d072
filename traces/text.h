// Turns names and counts from a trace into text that is safe to show.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "traces/catalog.h"

namespace attnsim::trace {

/// One line of valid UTF-8: tabs and line ends become spaces, other control codes and stray bytes become U+FFFD.
std::string printable(std::string_view text);

/// "1 page", "2 pages".
std::string counted(std::int64_t count, std::string_view noun);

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
