#include "base/process/interrupts.h"

#include <csignal>

namespace attnsim {

void handle_interrupts(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction action = {};
    // A shell starts a background job with SIGINT ignored.
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN) continue;
    action.sa_handler = handler;
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

InterruptGuard::InterruptGuard() {
  handle_interrupts([](int signal) { Heartbeat::signal = signal; });
}

InterruptGuard::~InterruptGuard() { handle_interrupts(SIG_DFL); }

}  // namespace attnsim
