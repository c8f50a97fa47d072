// Assertions and profiling
#pragma once

#include "attnsim/core.h"

namespace attnsim {

ATTNSIM_INLINE void check(bool holds) {
  if (__builtin_expect(!holds, 0)) ATTNSIM_TRAP0(ATTNSIM_ASSERT_FAILED);
}

ATTNSIM_INLINE void mark(const char* name, uint64_t value) {
  ATTNSIM_TRAP3(ATTNSIM_MARK, name, low_word(value), high_word(value));
}

class Zone {
 public:
  ATTNSIM_INLINE explicit Zone(const char* name) { ATTNSIM_TRAP1(ATTNSIM_ZONE_BEGIN, name); }
  ATTNSIM_INLINE ~Zone() { ATTNSIM_TRAP0(ATTNSIM_ZONE_END); }
  Zone(const Zone&) = delete;
  Zone& operator=(const Zone&) = delete;
};

}  // namespace attnsim

#define ATTNSIM_PASTE(left, right) left##right
#define ATTNSIM_NUMBERED(name, number) ATTNSIM_PASTE(name, number)

#define ASSERT(condition, ...) ::attnsim::check(static_cast<bool>(condition))
// WAYPOINT does nothing, since the report of a hang already names the line at which each processor stands.
#define WAYPOINT(tag) static_cast<void>(0)
#define DeviceZoneScopedN(name) const ::attnsim::Zone ATTNSIM_NUMBERED(attnsim_zone_, __COUNTER__)(name)
#define DeviceTimestampedData(name, value) ::attnsim::mark(name, value)
