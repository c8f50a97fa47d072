// What a running simulation shares with whoever watches it: a progress line, or Ctrl-C.
#pragma once

#include <atomic>
#include <stdexcept>

#include "traces/event.h"

namespace attnsim {

/// The user has asked to stop. The message says what was kept.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Heartbeat {
  static inline std::atomic<Cycle> cycle = 0;
  static inline std::atomic<int> signal = 0;  ///< The one that asked to stop, if any.

  static void stop_if_asked() {
    if (signal.load(std::memory_order_relaxed) != 0) throw Interrupted("");
  }
};

}  // namespace attnsim
