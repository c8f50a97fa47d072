#include "kernels/plan/build_cache.h"

#include <unistd.h>

#include <cstdlib>
#include <set>
#include <vector>

#include "base/digest.h"
#include "base/error.h"
#include "base/files/files.h"
#include "base/files/output_file.h"

// An entry is a series of lines: the digest of all that follows, then the path and the digest of each input, then an
// empty line. The ELF file comes last.
namespace attnsim {
namespace {

namespace fs = std::filesystem;

/// Stands in an entry for the digest of a file that must not exist.
constexpr const char* kAbsent = "absent";

std::string kit_digest(const std::vector<EmbeddedFile>& kit) {
  constexpr int kEntryFormat = 2;
  Digest digest;
  digest.add(kEntryFormat);
  for (const EmbeddedFile& file : kit) digest.add(file.name, digest_of(file.bytes));
  return digest.hex();
}

std::optional<fs::path> writable_folder(const char* variable, const fs::path& below) {
  const char* base = std::getenv(variable);
  if (base == nullptr || *base == '\0') return std::nullopt;
  const fs::path folder = fs::absolute(base) / below;
  std::error_code error;
  fs::create_directories(folder, error);
  if (error || access(folder.c_str(), W_OK | X_OK) != 0) return std::nullopt;
  return fs::canonical(folder);
}

/// The paths at which a new file could hide one of the headers that the compiler included.
std::set<fs::path> places_of_namesakes(const Product& product, const std::vector<fs::path>& include_dirs) {
  std::set<fs::path> folders(include_dirs.begin(), include_dirs.end());
  for (const auto& input : product.inputs) folders.insert(input.first.parent_path());
  std::set<fs::path> places;
  for (const auto& input : product.inputs) {
    // A header that lies beside its includer is the first that the compiler tries.
    for (const fs::path& found_in : include_dirs) {
      const fs::path name = input.first.lexically_relative(found_in);
      if (name.empty() || *name.begin() == "..") continue;
      for (const fs::path& folder : folders) places.insert(folder / name);
    }
  }
  return places;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

}  // namespace

BuildCache::BuildCache(std::vector<EmbeddedFile> kit) : kit_(std::move(kit)) {
  const fs::path version = kit_digest(kit_);
  std::optional<fs::path> folder = writable_folder("ATTNSIM_CACHE", version);
  if (!folder) folder = writable_folder("XDG_CACHE_HOME", "attnsim" / version);
  if (!folder) folder = writable_folder("HOME", ".cache/attnsim" / version);
  folder_ = folder ? *folder : scratch_.emplace().path();
}

std::optional<Product> BuildCache::find(const std::string& key) const {
  const std::optional<std::string> entry = contents_of(folder_ / key);
  if (!entry) return std::nullopt;
  std::string_view rest = *entry;
  const std::string_view checksum = take_line(rest);
  if (checksum != digest_of(rest)) return std::nullopt;

  Product product;
  for (std::string_view path = take_line(rest); !path.empty(); path = take_line(rest)) {
    std::optional<std::string> text = contents_of(std::string(path));
    if (take_line(rest) != (text ? digest_of(*text) : kAbsent)) return std::nullopt;
    if (text) product.inputs.emplace(path, std::move(*text));
  }
  product.elf = rest;
  return product;
}

void BuildCache::store(const std::string& key, const Product& product, fs::file_time_type began,
                       const std::vector<fs::path>& include_dirs) const try {
  std::string body;
  for (const auto& [path, text] : product.inputs) {
    std::error_code error;
    if (fs::last_write_time(path, error) > began || error) return;
    body += fmt::format("{}\n{}\n", path.string(), digest_of(text));
  }
  for (const fs::path& path : places_of_namesakes(product, include_dirs)) {
    std::error_code error;
    if (!fs::exists(path, error)) body += fmt::format("{}\n{}\n", path.string(), kAbsent);
  }
  body += '\n' + product.elf;
  write_file(folder_ / key, digest_of(body) + '\n' + body);
} catch (const InputError&) {
  return;  // A full disk only costs the next run a compile.
}

fs::path BuildCache::unpack_kit() const try {
  fs::path kit = folder_ / "kit";
  for (const EmbeddedFile& file : kit_) {
    if (contents_of(kit / file.name) != file.bytes) write_file(kit / file.name, file.bytes);
  }
  return kit;
} catch (const InputError& error) {
  throw InputError(fmt::format("{}; set ATTNSIM_CACHE to a folder with room", error.what()));
}

}  // namespace attnsim
