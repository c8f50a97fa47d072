// Everything that a run takes from outside its scenario: files and compiled kernels. Going through here is what lets
// a trace carry them, and a replay do without the sender's disk or a compiler.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "kernels/plan/stored_names.h"

namespace attnsim {

class Inputs {
 public:
  /// A trace's attachments, by name.
  using Archive = std::map<std::string, std::string>;

  /// Inputs from this machine's disk.
  Inputs() = default;
  /// Inputs from a trace. Only the paths in `named_by_user` are read from disk or compiled.
  Inputs(const Archive& archive, std::set<std::string> named_by_user);

  /// The file's bytes, which live as long as this object.
  const std::string& file(const std::string& path);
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
  /// Adds a file that a compiler read to `disk_paths`.
  void note_disk_path(const std::string& path) { disk_paths_.insert(path); }

  static std::string name_of_file(const std::string& path) { return "file/" + path; }
  static std::map<std::string, std::string> sources_in(const Archive& archive);

  /// What `file` has read so far, by path.
  const std::map<std::string, std::string>& files() const { return files_; }
  /// The sources and binaries so far, as a trace stores them.
  const Archive& code() const { return code_; }
  /// The files that have been read from this machine's disk, headers included.
  const std::set<std::string>& disk_paths() const { return disk_paths_; }

  StoredNames names;

 private:
  const Archive* archive_ = nullptr;
  std::set<std::string> named_by_user_;
  std::map<std::string, std::string> files_;
  Archive code_;
  std::set<std::string> disk_paths_;
};

}  // namespace attnsim
