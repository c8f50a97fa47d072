// Finding and reading files. Failures are InputErrors that name the file and the cause.
#pragma once

#include <optional>
#include <string>

namespace attnsim {

std::string read_file(const std::string& path, std::size_t most_mib = 4096);
/// The file's bytes, or nothing unless it is a regular file that can be read.
std::optional<std::string> contents_of(const std::string& path);

/// `path` as seen from `folder`, with no `..` inside. A `..` after a linked folder leads where it would in the shell.
std::string path_from(const std::string& folder, const std::string& path);

}  // namespace attnsim
