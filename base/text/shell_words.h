#pragma once

#include <string>
#include <vector>

namespace attnsim {

/// The words as one command line, quoted for a POSIX shell where they need it.
std::string shell_words(const std::vector<std::string>& words);

}  // namespace attnsim
