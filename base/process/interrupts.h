// What a running simulation shares with whoever watches it: a progress line, or Ctrl-C.
#pragma once

#include <atomic>
#include <stdexcept>

#include "base/quantity.h"

namespace attnsim {

/// The user has asked to stop. The message says what was kept.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Heartbeat {
  static inline std::atomic<Cycle> cycle;
  static inline std::atomic<int> signal = 0;  ///< The signal that asked to stop; 0 if none has.

  static void stop_if_asked() {
    if (signal.load(std::memory_order_relaxed) != 0) throw Interrupted("");
  }
};

/// Sets what the next SIGINT or SIGTERM does, unless it is ignored.
void handle_interrupts(void (*handler)(int));

/// While it lives, the first SIGINT or SIGTERM sets Heartbeat::signal, and the next one kills.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();
};

}  // namespace attnsim
