// Files and folders that other processes may be using at the same time.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace attnsim {

/// Nothing unless it is a regular file that can be read.
std::optional<std::string> contents_of(const std::filesystem::path& path);

/// Creates the folders above it. Readers see the old file or the new one, never a part. Returns whether it worked.
bool replace_atomically(const std::filesystem::path& path, std::string_view bytes);

/// A new folder that only this user can enter, removed with the object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace attnsim
