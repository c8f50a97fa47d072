#include "sim/jobs/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <mutex>

namespace attnsim {
namespace {

std::atomic<bool> status_is_shown = false;
std::atomic<const char*> unfinished_file = nullptr;

/// Rewrites the status line. It avoids stdio, whose lock a fork could copy while another thread holds it.
void write_status(const std::string& text) {
  const std::string line = "\r\033[K" + text;
  status_is_shown = write(STDERR_FILENO, line.data(), line.size()) > 0 && !text.empty();
}

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

void watch(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kPeriod(250);
  constexpr int kPatience = 8;
  StatusLine line;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  int unanswered = 0;
  for (Cycle last = 0; !never.wait_for(lock, stop, kPeriod, [&] { return stop.stop_requested(); });) {
    // Only the event queue polls for an interrupt, so other work, such as computing the reference, is ended from here.
    if (Heartbeat::signal != 0 && ++unanswered == kPatience) exit_as_interrupted();
    const Cycle cycle = Heartbeat::cycle;
    const char* doing = cycle == last ? "simulated; checking the output" : "simulated";
    line.show(fmt::format("{}: {}", duration_text(line.seconds()),
                          cycle == 0 ? "working" : fmt::format("{} cycles {}", cycle, doing)));
    last = cycle;
  }
}

}  // namespace

void StatusLine::show(const std::string& text) {
  if (seconds() < next_seconds_ || isatty(STDERR_FILENO) == 0) return;
  next_seconds_ = seconds() + 0.1;
  write_status(text);
}

void StatusLine::clear() {
  if (status_is_shown) write_status("");
}

void ProgressBar::update(std::size_t done) {
  constexpr std::size_t kWidth = 24;
  std::string text = fmt::format("[{:<{}}] {} of {} {}", std::string(kWidth * done / std::max<size_t>(total_, 1), '#'),
                                 kWidth, done, total_, what_);
  if (done > done_before_) {
    const double each = line_.seconds() / static_cast<double>(done - done_before_);
    text += fmt::format(", {} left", duration_text(each * static_cast<double>(total_ - done)));
  }
  line_.show(text);
}

RemovedOnInterrupt::RemovedOnInterrupt(std::string path) : path_(std::move(path)) {
  unfinished_file = path_.c_str();
  handle_interrupts([](int signal) {
    unlink(unfinished_file);
    std::raise(signal);
  });
  if (Heartbeat::signal != 0) std::raise(Heartbeat::signal);
}

RemovedOnInterrupt::~RemovedOnInterrupt() { handle_interrupts(SIG_DFL); }

RunWatch::RunWatch() : thread_(watch) {}

void exit_as_interrupted() {
  StatusLine::clear();
  std::signal(Heartbeat::signal, SIG_DFL);
  std::raise(Heartbeat::signal);
  _exit(128 + Heartbeat::signal);
}

}  // namespace attnsim
