#include <cerrno>
#include <cstdio>
#include <cstring>

#include "models/common/error.h"
#include "sim/commands/commands.h"
#include "sim/progress.h"
#include "traces/text.h"

namespace attnsim {

void print_result(const std::string& text) {
  StatusLine::clear();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError(std::string("cannot write to standard output: ") + std::strerror(errno));
  }
}

void print_aside(const std::string& line) {
  StatusLine::clear();
  std::fprintf(stderr, "%s\n", trace::printable(line).c_str());
}

}  // namespace attnsim
