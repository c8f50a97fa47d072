// Telling a person at a terminal how far a long job has come, and letting them stop it.
#pragma once

#include <chrono>
#include <string>
#include <thread>

#include "base/process/interrupts.h"

namespace attnsim {

/// A line on standard error that is rewritten in place. It shows only on a terminal, and only after two seconds.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  void show(const std::string& text);
  /// Erases the line. Call it before writing anything else to the terminal.
  static void clear();

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
  double next_seconds_ = 2;
};

/// A bar, with the time left at the pace so far.
class ProgressBar {
 public:
  ProgressBar(std::string what, std::size_t total, std::size_t done_before = 0)
      : what_(std::move(what)), total_(total), done_before_(done_before) {}

  void update(std::size_t done);

 private:
  StatusLine line_;
  std::string what_;
  std::size_t total_;
  std::size_t done_before_;
};

/// For work that never polls for an interrupt. While this object lives, SIGINT or SIGTERM removes the file and then
/// ends the process. A signal that an InterruptGuard has already noted does the same at once.
class RemovedOnInterrupt {
 public:
  explicit RemovedOnInterrupt(std::string path);
  RemovedOnInterrupt(const RemovedOnInterrupt&) = delete;
  RemovedOnInterrupt& operator=(const RemovedOnInterrupt&) = delete;
  ~RemovedOnInterrupt();

 private:
  std::string path_;
};

/// While it lives, a thread shows the cycle of this process's simulation, and Ctrl-C stops it.
class RunWatch {
 public:
  RunWatch();

 private:
  InterruptGuard guard_;
  std::jthread thread_;
};

/// Ends the process by the signal that interrupted it, as a calling shell expects.
[[noreturn]] void exit_as_interrupted();

}  // namespace attnsim
