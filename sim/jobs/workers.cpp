#include "sim/jobs/workers.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <list>
#include <map>
#include <system_error>
#include <utility>
#include <vector>

#include "base/process/interrupts.h"
#include "sim/jobs/host.h"

namespace attnsim {
namespace {

[[noreturn]] void fail(const char* call) { throw std::system_error(errno, std::generic_category(), call); }

/// A forked job. Destroying it before it has ended kills it.
class Worker {
 public:
  Worker(std::size_t index, const std::function<std::string(std::size_t)>& job, unsigned seconds)
      : index_(index), seconds_(seconds) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("pipe");
    std::fflush(nullptr);
    const pid_t parent = getpid();
    process_ = fork();
    if (process_ < 0) fail("fork");
    if (process_ == 0) work(parent, ends[1], job);
    close(ends[1]);
    pipe_ = ends[0];
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    close(pipe_);
    if (process_ == 0) return;
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }

  std::size_t index() const { return index_; }
  int descriptor() const { return pipe_; }
  std::uint64_t peak_bytes() const { return peak_bytes_; }

  /// Reads what the worker has written. Returns false at the end of its output.
  bool receive() {
    std::array<char, 65536> block{};
    const ssize_t size = read(pipe_, block.data(), block.size());
    if (size > 0) text_.append(block.data(), size);
    return size > 0 || (size < 0 && errno == EINTR);
  }

  JobOutcome join() {
    int status = 0;
    rusage usage{};
    while (wait4(process_, &status, 0, &usage) < 0 && errno == EINTR) continue;
    process_ = 0;
    peak_bytes_ = static_cast<std::uint64_t>(usage.ru_maxrss) << 10U;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
      return {kExitBadInput, fmt::format("stopped at the time limit of {} s", seconds_), true};
    if (WIFSIGNALED(status)) return {kExitInternal, fmt::format("the worker died: {}", strsignal(WTERMSIG(status)))};
    return {static_cast<ExitStatus>(std::min<int>(WEXITSTATUS(status), kExitInternal)), std::move(text_)};
  }

 private:
  [[noreturn]] void work(pid_t parent, int output, const std::function<std::string(std::size_t)>& job) const {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(kExitInternal);
    // A terminal sends these signals to the whole group. A worker that died of one would count as crashed.
    std::signal(SIGINT, SIG_IGN);
    std::signal(SIGTERM, SIG_IGN);
    Heartbeat::signal = 0;
    alarm(seconds_);
    const JobOutcome outcome = guarded([&] { return job(index_); });
    for (std::string_view rest = outcome.text; !rest.empty();) {
      const ssize_t written = write(output, rest.data(), rest.size());
      if (written < 0 && errno != EINTR) _exit(kExitInternal);
      rest.remove_prefix(std::max<ssize_t>(written, 0));
    }
    std::fflush(nullptr);
    _exit(outcome.status);
  }

  std::size_t index_;
  unsigned seconds_;
  std::uint64_t peak_bytes_ = 0;
  pid_t process_ = 0;
  int pipe_ = -1;
  std::string text_;
};

}  // namespace

void run_jobs_unordered(const WorkerLimits& limits, const std::function<std::optional<std::size_t>()>& next,
                        const std::function<std::string(std::size_t)>& job,
                        const std::function<bool(std::size_t, JobOutcome)>& collect) {
  constexpr int kPollMilliseconds = 200;
  const std::uint64_t cores = usable_cores();
  const std::uint64_t memory = available_memory_bytes();
  std::uint64_t largest_job = std::uint64_t{512} << 20U;
  std::list<Worker> running;
  while (true) {
    const std::uint64_t workers =
        limits.workers != 0 ? limits.workers : std::clamp<std::uint64_t>(memory / largest_job, 1, cores);
    for (std::optional<std::size_t> index; running.size() < workers && (index = next());)
      running.emplace_back(*index, job, limits.seconds);
    if (running.empty()) return;

    std::vector<pollfd> pipes;
    for (const Worker& worker : running) pipes.push_back({worker.descriptor(), POLLIN, 0});
    if (poll(pipes.data(), pipes.size(), kPollMilliseconds) < 0 && errno != EINTR) fail("poll");
    Heartbeat::stop_if_asked();
    auto worker = running.begin();
    for (const pollfd& state : pipes) {
      if (state.revents == 0 || worker->receive()) {
        ++worker;
        continue;
      }
      if (!collect(worker->index(), worker->join())) return;
      largest_job = std::max(largest_job, worker->peak_bytes());
      worker = running.erase(worker);
    }
  }
}

void run_jobs(std::size_t count, unsigned workers, const std::function<std::string(std::size_t)>& job,
              const std::function<bool(std::size_t, JobOutcome)>& collect) {
  std::size_t started = 0;
  std::size_t collected = 0;
  std::map<std::size_t, JobOutcome> early;
  const auto next = [&] { return started < count ? std::optional(started++) : std::nullopt; };
  run_jobs_unordered({workers}, next, job, [&](std::size_t index, JobOutcome outcome) {
    early.emplace(index, std::move(outcome));
    for (; early.contains(collected); early.erase(collected++)) {
      if (!collect(collected, std::move(early[collected]))) return false;
    }
    return true;
  });
}

JobOutcome run_job(const std::function<std::string()>& job) {
  JobOutcome only;
  const auto keep = [&](std::size_t /*index*/, JobOutcome outcome) {
    only = std::move(outcome);
    return true;
  };
  run_jobs(
      1, 1, [&](std::size_t /*index*/) { return job(); }, keep);
  return only;
}

}  // namespace attnsim
