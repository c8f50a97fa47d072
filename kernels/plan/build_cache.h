// Compiled kernels on disk. Every file is replaced whole and checked when read, so no lock is needed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/embedded.h"
#include "base/files/disk.h"

namespace attnsim {

/// A compiled kernel, with the sources that went into it.
struct Product {
  std::string elf;
  std::map<std::filesystem::path, std::string> inputs;  ///< The user's files, named as the compiler opened them.
};

class BuildCache {
 public:
  /// `kit` is the embedded files that a compile needs. The cache lies in the first folder that can be written of
  /// $ATTNSIM_CACHE, $XDG_CACHE_HOME/attnsim, ~/.cache/attnsim and a scratch folder.
  explicit BuildCache(std::vector<EmbeddedFile> kit);

  /// The product stored under `key`. Nothing if one of its inputs has changed, or a new header may now hide one.
  std::optional<Product> find(const std::string& key) const;
  /// Stores the product, unless one of its inputs was edited after the compile `began`.
  void store(const std::string& key, const Product& product, std::filesystem::file_time_type began,
             const std::vector<std::filesystem::path>& include_dirs = {}) const;

  /// Writes out the kit, and returns its folder.
  std::filesystem::path unpack_kit() const;

 private:
  std::vector<EmbeddedFile> kit_;
  std::optional<ScratchFolder> scratch_;
  std::filesystem::path folder_;  ///< Named after the kit, so that other versions of attnsim keep apart.
};

}  // namespace attnsim
