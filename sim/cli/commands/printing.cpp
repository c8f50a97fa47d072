#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/error.h"
#include "base/text/text.h"
#include "sim/cli/commands/commands.h"
#include "sim/jobs/progress.h"
#include "sim/run/warning.h"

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

void print_warning(const std::string& text) { print_aside(warning_line(text)); }

}  // namespace attnsim
