#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace attnsim::trace {

/// Bytes to read at any offset, from disk or memory. Throws TraceError.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  InputFile(std::string name, std::string bytes);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  const std::string& name() const { return name_; }
  /// The size on opening. It stays the same even if a run is still writing the file.
  std::uint64_t size() const { return size_; }
  std::string read(std::uint64_t offset, std::size_t count) const;

 private:
  std::string name_;
  std::string bytes_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

}  // namespace attnsim::trace
