#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/error.h"
#include "sim/cli/commands/commands.h"
#include "sim/jobs/progress.h"
#include "traces/events/text.h"

namespace attnsim {

void print_result(const std::string& text) {
  StatusLine::clear();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError(std::string("cannot write to standard output: ") + std::strerror(errno));
  }
}

void print_aside(const std::string& line) {
  StatusLine::clear();
  std::fprintf(stderr, "%s\n", printable(line).c_str());
}

}  // namespace attnsim
