#pragma once

#include <string>
#include <vector>

namespace attnsim {

/// The words as a POSIX shell would need them.
std::string shell_words(const std::vector<std::string>& words);

}  // namespace attnsim
