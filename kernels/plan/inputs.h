// Everything that a run takes from outside its scenario: files and compiled kernels. Going through here is what lets
// a trace carry them, and a replay do without the sender's disk or a compiler.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "kernels/plan/stored_names.h"

namespace attnsim {

class Inputs {
 public:
  /// A trace's attachments, by name.
  using Archive = std::map<std::string, std::string>;
  /// Some bytes of a file, and which they are: its path, their offset and their number.
  using Part = std::shared_ptr<const std::string_view>;
  using PartPlace = std::tuple<std::string, std::uint64_t, std::uint64_t>;
  /// How a trace stores a file of which a run needs little, and whose rest may be private.
  struct Excerpt {
    std::string_view key;      ///< The trace's scenario sets this key to the file, however the user led to it.
    std::string_view subject;  ///< What the user is told that the trace holds.
    std::string (*make)(std::string_view bytes);
  };

  /// Inputs from this machine's disk.
  Inputs() = default;
  /// Inputs from a trace. Only the paths in `named_by_user` are read from disk or compiled.
  Inputs(const Archive& archive, std::set<std::string> named_by_user);

  /// The file's bytes, which live as long as this object.
  const std::string& file(const std::string& path);
  /// As `file`, but a trace stores only an excerpt.
  const std::string& file(const std::string& path, const Excerpt& excerpt);
  /// Reads some bytes of a file too large to read whole. A trace stores just the parts that were read.
  Part part(const std::string& path, std::uint64_t offset, std::uint64_t size);
  /// Whether there is a file for `file` or `part` to read.
  bool exists(const std::string& path) const;
  /// The path of the file `name` in a folder, or beside a file. It comes from disk if that does.
  std::string path_within(const std::string& folder, const std::string& name);
  std::string path_beside(const std::string& file, const std::string& name);
  bool from_disk(const std::string& path) const { return archive_ == nullptr || named_by_user_.contains(path); }
  /// Null unless a trace is being replayed.
  const Archive* archive() const { return archive_; }
  /// Whether the trace has an attachment of that name. A migration adds one to ask for an earlier default.
  bool has_mark(const std::string& name) const { return archive_ != nullptr && archive_->contains(name); }

  /// Keeps a file that a compiler read while it built the source `main`, for `export --sources`. The text that is
  /// returned lives as long as this object.
  const std::string& keep_source(const std::filesystem::path& path, const std::string& text,
                                 const std::filesystem::path& main);
  /// Keeps a source that already has its name in the trace.
  const std::string& keep_named_source(const std::string& name, const std::string& text);
  void keep_binary(const std::string& name, const std::string& bytes) { code_[name] = bytes; }
  /// Adds a file to `disk_paths` that is read in some other way, as by a compiler.
  void note_disk_path(const std::string& path) { disk_paths_.insert(path); }

  static std::string name_of_file(const std::string& path) { return "file/" + path; }
  static std::string name_of_part(const std::string& path, std::uint64_t offset, std::uint64_t size);
  static std::map<std::string, std::string> sources_in(const Archive& archive);

  /// What `file` has read so far, by path.
  const std::map<std::string, std::string>& files() const { return files_; }
  const std::map<std::string, Excerpt>& excerpts() const { return excerpts_; }
  const std::map<PartPlace, Part>& parts() const { return parts_; }
  /// The sources and binaries so far, as a trace stores them.
  const Archive& code() const { return code_; }
  /// The files that have been read from this machine's disk, headers included.
  const std::set<std::string>& disk_paths() const { return disk_paths_; }

  StoredNames names;

 private:
  const Archive* archive_ = nullptr;
  std::set<std::string> named_by_user_;
  std::map<std::string, std::string> files_;
  std::map<std::string, Excerpt> excerpts_;
  std::map<PartPlace, Part> parts_;
  Archive code_;
  std::set<std::string> disk_paths_;
};

}  // namespace attnsim
