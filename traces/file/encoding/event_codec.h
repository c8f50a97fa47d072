// Events to and from the content of a block. Each field has a column of its own, since like values compress best.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "traces/events/event.h"

namespace attnsim::trace {

/// The content of a block that holds these events, which are at most kMaxBlockEvents.
std::string encode_events(std::span<const Event> events);

/// Replaces the contents of `events`. Throws Corruption.
void decode_events(std::string_view content, std::vector<Event>& events);

}  // namespace attnsim::trace
