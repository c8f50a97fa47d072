#include "sim/workers.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <list>
#include <map>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "models/common/error.h"
#include "traces/noc_import.h"
#include "traces/trace_error.h"

namespace attnsim {
namespace {

[[noreturn]] void fail(const char* call) { throw std::system_error(errno, std::generic_category(), call); }

/// A forked job. Destroying it before it has ended kills it.
class Worker {
 public:
  Worker(std::size_t index, const std::function<std::string(std::size_t)>& job) : index_(index) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) fail("pipe");
    std::fflush(nullptr);
    process_ = fork();
    if (process_ < 0) fail("fork");
    if (process_ == 0) work(ends[1], job);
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

  /// False at the end of its output.
  bool receive() {
    std::array<char, 65536> block{};
    const ssize_t size = read(pipe_, block.data(), block.size());
    if (size > 0) text_.append(block.data(), size);
    return size > 0 || (size < 0 && errno == EINTR);
  }

  JobOutcome join() {
    int status = 0;
    waitpid(std::exchange(process_, 0), &status, 0);
    if (WIFSIGNALED(status)) return {kExitInternal, fmt::format("the worker died: {}", strsignal(WTERMSIG(status)))};
    return {static_cast<ExitStatus>(std::min<int>(WEXITSTATUS(status), kExitInternal)), std::move(text_)};
  }

 private:
  [[noreturn]] void work(int output, const std::function<std::string(std::size_t)>& job) const {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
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
  pid_t process_ = 0;
  int pipe_ = -1;
  std::string text_;
};

}  // namespace

JobOutcome guarded(const std::function<std::string()>& action) {
  try {
    return {kExitOk, action()};
  } catch (const InputError& error) {
    return {kExitBadInput, error.what()};
  } catch (const trace::TraceError& error) {
    return {kExitBadInput, error.what()};
  } catch (const NotModelled& error) {
    return {kExitNotModelled, error.what()};
  } catch (const trace::UnknownNocEvent& error) {
    return {kExitNotModelled, error.what()};
  } catch (const std::bad_alloc&) {
    return {kExitInternal, "out of memory; try --timing-only, or a smaller shape"};
  } catch (const std::exception& error) {
    return {kExitInternal, error.what()};
  }
}

void run_jobs(std::size_t count, unsigned workers, const std::function<std::string(std::size_t)>& job,
              const std::function<bool(std::size_t, JobOutcome)>& collect) {
  if (workers == 0) workers = std::max(1U, std::thread::hardware_concurrency());
  std::list<Worker> running;
  std::map<std::size_t, JobOutcome> early;
  for (std::size_t started = 0, collected = 0; collected < count;) {
    while (running.size() < workers && started < count) running.emplace_back(started++, job);
    std::vector<pollfd> pipes;
    for (const Worker& worker : running) pipes.push_back({worker.descriptor(), POLLIN, 0});
    if (poll(pipes.data(), pipes.size(), -1) < 0 && errno != EINTR) fail("poll");
    auto state = pipes.begin();
    running.remove_if([&](Worker& worker) {
      if ((state++)->revents == 0 || worker.receive()) return false;
      early.emplace(worker.index(), worker.join());
      return true;
    });
    for (; early.contains(collected); early.erase(collected++)) {
      if (!collect(collected, std::move(early[collected]))) return;
    }
  }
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
