// Finding and reading files. Failures are InputErrors that name the file and the cause.
#pragma once

#include <string>

namespace attnsim {

std::string read_file(const std::string& path, std::size_t most_mib = 4096);

/// `path` as seen from `folder`, with no `..` inside. Where one leaves a linked folder, it leads where the shell's
/// would.
std::string path_from(const std::string& folder, const std::string& path);

}  // namespace attnsim
