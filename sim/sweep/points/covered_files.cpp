#include "sim/sweep/points/covered_files.h"

#include <fmt/core.h>

#include "base/digest.h"
#include "base/error.h"
#include "base/files/files.h"
#include "base/text/text.h"
#include "kernels/tensix/toolchain/compiler.h"
#include "sim/jobs/outcome.h"
#include "sim/scenario/input_files.h"

namespace attnsim {
namespace {

namespace fs = std::filesystem;

/// The path with its folder resolved. A link to a file is kept, since its includes lead from the link's folder.
fs::path place_of(const fs::path& path) {
  std::error_code error;
  return fs::weakly_canonical(fs::absolute(path, error).parent_path(), error) / path.filename();
}

bool holds_weights(const std::string& path) { return has_extension(path, ".safetensors"); }

bool is_data(const std::string& path) {
  return holds_weights(path) || is_yaml_path(path) || has_extension(path, ".npy") || has_extension(path, ".json");
}

/// Finds every file that some sources may include. Each point may define other macros, so no `#if` is followed, and
/// each name is sought in every folder.
class IncludeSearch {
 public:
  void add_folder(const fs::path& folder) { folders_.insert(folder); }

  void add_source(const fs::path& path) {
    folders_.insert(path.parent_path());
    for (const std::string& line : split(contents_of(path).value_or(""), "\r\n")) {
      if (line.find('#') == std::string::npos) continue;
      if (line.find("define") != std::string::npos) add_macro_text(line);
      if (line.find("include") == std::string::npos) continue;
      // The pieces alternate between what is outside and inside the quotes or brackets.
      const std::vector<std::string> pieces = split(line, "\"<>");
      for (std::size_t i = 1; i < pieces.size(); i += 2) names_.insert(pieces[i]);
      if (pieces.size() > 1 && !pieces.front().ends_with('(')) continue;
      includes_by_macro_ = true;
      add_macro_text(line);
    }
  }

  /// If a source says `#include MACRO`, any word of this text may be the header's name.
  void add_macro_text(const std::string& text) {
    for (const char* separators : {"\"<>\n", "\"<>\n '\\(),:[]{}"}) {
      for (const std::string& word : split(text, separators)) macro_words_.insert(word);
    }
  }

  std::set<fs::path> headers() {
    std::set<fs::path> found;
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      if (includes_by_macro_) names_.merge(macro_words_);
      for (const fs::path& path : existing_files()) {
        if (!found.insert(path).second) continue;
        add_source(path);
        has_grown = true;
      }
    }
    return found;
  }

 private:
  std::set<fs::path> existing_files() const {
    std::set<fs::path> files;
    for (const fs::path& folder : folders_) {
      for (const std::string& name : names_) {
        std::error_code error;
        if (!is_data(name) && fs::is_regular_file(folder / name, error)) files.insert(place_of(folder / name));
      }
    }
    return files;
  }

  std::set<fs::path> folders_;
  std::set<std::string> names_;
  std::set<std::string> macro_words_;
  bool includes_by_macro_ = false;
};

/// The file's digest, or empty unless it is a regular file: reading a pipe here would take its bytes from the run.
std::string digest_if_regular(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return "";
  if (!holds_weights(path)) return digest_of_file(path);
  // A checkpoint is too large to read for each point, so its size and the time of its last change stand for it.
  return Digest().add(fs::file_size(path, error), fs::last_write_time(path, error).time_since_epoch().count()).hex();
}

}  // namespace

CoveredFiles::CoveredFiles(const std::vector<Scenario>& scenarios) {
  std::set<fs::path> named;
  for (const Scenario& scenario : scenarios) {
    for (const std::string& path : input_files_of(scenario)) named.insert(place_of(path));
  }
  IncludeSearch search;
  bool has_sources = false;
  for (const fs::path& path : named) {
    std::error_code error;
    digests_[path] = digest_if_regular(path);
    if (fs::is_directory(path, error)) {
      search.add_folder(path);
    } else if (!is_data(path)) {
      search.add_source(path);
      has_sources = true;
    }
  }
  if (!has_sources) return;
  for (const Scenario& scenario : scenarios) search.add_macro_text(scenario.to_yaml());
  headers_ = search.headers();
  for (const fs::path& header : headers_) digests_[header] = digest_of_file(header);
  // A GPU kernel does without this compiler, so its absence is no error.
  const JobOutcome compiler = guarded([] { return digest_of_file(Compiler().program()); });
  if (compiler.status == kExitOk) compiler_digest_ = compiler.text;
}

std::string CoveredFiles::digest() const {
  Digest digest;
  for (const auto& [path, contents] : digests_) digest.add(path.filename().string(), contents);
  return digest.add(compiler_digest_).hex();
}

std::optional<std::string> CoveredFiles::changed_among(const std::set<std::string>& read) const {
  std::set<fs::path> places = headers_;
  for (const std::string& path : read) places.insert(place_of(path));
  for (const fs::path& place : places) {
    if (digests_.contains(place) && digests_.at(place) != digest_if_regular(place)) return place;
  }
  for (const fs::path& place : places) {
    if (digests_.contains(place)) continue;
    throw InputError(fmt::format(
        "the sweep's fingerprint cannot cover '{}', since no #include or define names it whole", place.string()));
  }
  return std::nullopt;
}

}  // namespace attnsim
