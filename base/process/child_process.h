// The one way to start another program. It needs only the C and C++ libraries, since the public library uses it too.
#pragma once

#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

namespace attnsim {

struct Launch {
  std::vector<std::string> arguments;                   ///< The first is sought on the PATH if it has no slash.
  std::optional<std::vector<std::string>> environment;  ///< This process's by default.
  std::string folder = ".";
  /// A detached program has no input and its own process group, so `send` reaches its children and Ctrl-C does not.
  bool is_detached = false;
};

/// A running program. Its output goes to files in memory, which unlike pipes never fill. Throws std::system_error.
class ChildProcess {
 public:
  explicit ChildProcess(const Launch& launch) : is_detached_(launch.is_detached) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(out_.get()), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(err_.get()), STDERR_FILENO);
    if (launch.folder != ".") posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());
    if (is_detached_) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", 0, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, is_detached_ ? POSIX_SPAWN_SETPGROUP : 0);
    const int error = posix_spawnp(&id_, launch.arguments.front().c_str(), &actions, &attributes,
                                   pointers_to(launch.arguments).data(),
                                   launch.environment ? pointers_to(*launch.environment).data() : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + launch.arguments.front());
  }

  void send(int signal) const { kill(is_detached_ ? -id_ : id_, signal); }

  bool has_ended() const {
    siginfo_t state = {};
    return waitid(P_PID, id_, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
  }

  /// Gives the exit status, or 128 plus the signal that ended it. Call it once.
  int wait(rusage* usage = nullptr) const {
    int status = 0;
    while (wait4(id_, &status, 0, usage) < 0) {
      if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "wait4");
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

  std::string out(std::size_t most_bytes = std::string::npos) const { return text_of(out_, most_bytes); }
  std::string err(std::size_t most_bytes = std::string::npos) const { return text_of(err_, most_bytes); }

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  static File file_in_memory() {
    File file(fdopen(memfd_create("attnsim", MFD_CLOEXEC), "r"), std::fclose);
    if (!file) throw std::system_error(errno, std::generic_category(), "memfd_create");
    return file;
  }

  static std::string text_of(const File& file, std::size_t most_bytes) {
    std::string text(std::min<std::size_t>(lseek(fileno(file.get()), 0, SEEK_END), most_bytes), '\0');
    text.resize(std::max<ssize_t>(pread(fileno(file.get()), text.data(), text.size(), 0), 0));
    return text;
  }

  static std::vector<char*> pointers_to(const std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = const_cast<char*>(words[i].c_str());
    return pointers;
  }

  File out_ = file_in_memory();
  File err_ = file_in_memory();
  bool is_detached_;
  pid_t id_ = 0;
};

}  // namespace attnsim
