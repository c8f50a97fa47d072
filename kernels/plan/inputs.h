// Everything that a run takes from outside its scenario: files and compiled kernels. Going through here is what lets
// a trace carry them, and a replay do without the sender's disk or a compiler.
#pragma once

#include <map>
#include <set>
#include <string>

#include "kernels/plan/stored_names.h"
#include "kernels/tensix/toolchain/toolchain.h"

namespace attnsim {

class Inputs {
 public:
  using Archive = std::map<std::string, std::string>;

  /// From disk, with the cross compiler.
  Inputs() = default;
  /// From a trace. Only the paths in `named_by_user` are read from disk or compiled.
  Inputs(const Archive& archive, std::set<std::string> named_by_user);

  /// The result lives as long as this object.
  const std::string& file(const std::string& path);
  /// For a file that a compiler has read on its way from the source `main`: `export --sources` finds it. The result
  /// lives as long as this object.
  const std::string& keep_source(const std::filesystem::path& path, const std::string& text,
                                 const std::filesystem::path& main);
  bool from_disk(const std::string& path) const { return archive_ == nullptr || named_by_user_.contains(path); }
  /// Whether the trace has an attachment of that name, which a migration leaves to ask for an earlier default.
  bool has_mark(const std::string& name) const { return archive_ != nullptr && archive_->contains(name); }
  std::vector<Binary> build(const std::vector<BuildRequest>& requests);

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
  Binary archived(const BuildRequest& request) const;
  void name_folders(std::vector<BuildRequest>& requests);
  BuildRequest as_stored(BuildRequest request);
  void prefer_extracted_headers(std::vector<BuildRequest>& requests) const;

  const Archive* archive_ = nullptr;
  std::set<std::string> named_by_user_;
  std::map<std::string, std::string> files_;
  Archive code_;
  std::set<std::string> disk_paths_;
};

}  // namespace attnsim
