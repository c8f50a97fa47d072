#include "sim/gpu/crash_guard.h"

#include <fmt/core.h>
#include <sys/time.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <vector>

namespace attnsim {
namespace {

constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGVTALRM};

sigjmp_buf escape;
const volatile std::uint64_t* watched = nullptr;
volatile std::uint64_t last_seen = 0;

void on_fatal_signal(int signal) {
  if (signal == SIGVTALRM && *watched != last_seen) {
    last_seen = *watched;
    return;
  }
  siglongjmp(escape, signal);
}

/// The handlers have a stack of their own, since the kernel may have overflowed its.
class Handlers {
 public:
  Handlers() {
    const stack_t stack = {.ss_sp = stack_.data(), .ss_size = stack_.size()};
    sigaltstack(&stack, &previous_stack_);
    struct sigaction action = {};
    action.sa_handler = on_fatal_signal;
    action.sa_flags = SA_ONSTACK | SA_RESTART;
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &previous_[i]);
    const itimerval timer = {{kPatienceSeconds, 0}, {0, 1}};
    if (watched != nullptr) setitimer(ITIMER_VIRTUAL, &timer, nullptr);
  }
  Handlers(const Handlers&) = delete;
  Handlers& operator=(const Handlers&) = delete;
  ~Handlers() {
    const itimerval off = {};
    setitimer(ITIMER_VIRTUAL, &off, nullptr);
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
    sigaltstack(&previous_stack_, nullptr);
  }

 private:
  std::vector<char> stack_ = std::vector<char>(std::size_t{1} << 18);
  stack_t previous_stack_ = {};
  std::array<struct sigaction, kSignals.size()> previous_ = {};
};

}  // namespace

Crash run_guarded(const std::function<void()>& action, const volatile std::uint64_t* progress) {
  watched = progress;
  if (progress != nullptr) last_seen = *progress - 1;
  const Handlers handlers;
  switch (sigsetjmp(escape, 1)) {
    case 0: action(); return Crash::kNone;
    case SIGFPE: return Crash::kDivision;
    case SIGABRT: return Crash::kAbort;
    case SIGVTALRM: return Crash::kNoProgress;
    default: return Crash::kBadAddress;
  }
}

std::string crash_text(Crash crash) {
  switch (crash) {
    case Crash::kBadAddress: return "uses a bad pointer of the host's, or overflows its stack";
    case Crash::kDivision: return "divides an integer by zero";
    case Crash::kAbort: return "aborts";
    default:
      return fmt::format("runs for {} s without letting time pass. That it never ends is unproved", kPatienceSeconds);
  }
}

}  // namespace attnsim
