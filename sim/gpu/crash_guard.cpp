#include "sim/gpu/crash_guard.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <vector>

namespace attnsim {
namespace {

constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGVTALRM};

sigjmp_buf escape;
volatile Crash caught = Crash::kNone;
const volatile std::uint64_t* watched = nullptr;
volatile std::uint64_t last_seen = 0;

Crash crash_of(int signal, const siginfo_t& details) {
  constexpr std::uintptr_t kNearNull = 1 << 20;
  switch (signal) {
    case SIGFPE: return Crash::kDivision;
    case SIGABRT: return Crash::kAbort;
    case SIGVTALRM: return Crash::kNoProgress;
    default:
      return details.si_code == SEGV_MAPERR && reinterpret_cast<std::uintptr_t>(details.si_addr) < kNearNull
                 ? Crash::kNullPointer
                 : Crash::kBadAddress;
  }
}

void on_fatal_signal(int signal, siginfo_t* details, void* /*context*/) {
  if (signal == SIGVTALRM && *watched != last_seen) {
    last_seen = *watched;
    return;
  }
  caught = crash_of(signal, *details);
  siglongjmp(escape, 1);
}

/// Installs the signal handlers, on a stack of their own since the kernel may have overflowed the usual one.
class Handlers {
 public:
  Handlers() {
    const stack_t stack = {.ss_sp = stack_.data(), .ss_size = stack_.size()};
    sigaltstack(&stack, &previous_stack_);
    struct sigaction action = {};
    action.sa_sigaction = on_fatal_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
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

/// Sends what the user's code prints to standard error, since standard output is for the result.
class PrintsToStandardError {
 public:
  PrintsToStandardError() { redirect(STDERR_FILENO); }
  PrintsToStandardError(const PrintsToStandardError&) = delete;
  PrintsToStandardError& operator=(const PrintsToStandardError&) = delete;
  ~PrintsToStandardError() {
    redirect(output_);
    close(output_);
  }

 private:
  void redirect(int to) const {
    std::fflush(stdout);
    if (output_ >= 0) dup2(to, STDOUT_FILENO);
  }

  int output_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
};

}  // namespace

Crash run_guarded(const std::function<void()>& action, const volatile std::uint64_t* progress) {
  watched = progress;
  if (progress != nullptr) last_seen = *progress - 1;
  const Handlers handlers;
  const PrintsToStandardError prints;
  if (sigsetjmp(escape, 1) != 0) return caught;
  action();
  return Crash::kNone;
}

std::string crash_text(Crash crash) {
  switch (crash) {
    case Crash::kNullPointer: return "uses a null pointer";
    case Crash::kBadAddress: return "uses a bad pointer of the host's, or overflows its stack";
    case Crash::kDivision: return "divides an integer by zero";
    case Crash::kAbort: return "aborts or exits";
    default:
      return fmt::format("runs for {} s without letting time pass. That it never ends is unproved", kPatienceSeconds);
  }
}

}  // namespace attnsim
