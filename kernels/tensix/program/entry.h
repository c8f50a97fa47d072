// One map of a `program:` description, read with errors that say where the mistake is.
#pragma once

#include <yaml-cpp/node/node.h>

#include <string>
#include <vector>

#include "kernels/plan/settings.h"
#include "models/tensix/program/program.h"

namespace attnsim::user_program {

/// Every reader throws InputError.
class Entry {
 public:
  /// `path` is as in an override, such as "program.kernels.0". Fields other than `known` are refused.
  Entry(const YAML::Node& node, std::string path, const std::vector<std::string>& known);

  const std::string& path() const { return path_; }
  std::string path_of(const std::string& field) const { return path_ + "." + field; }
  [[noreturn]] void fail(const std::string& field, const std::string& why) const;
  /// `why` follows "has no effect".
  void warn_if_given(const std::vector<std::string>& fields, const std::string& why, Settings& settings) const;

  bool has(const std::string& field) const;
  std::string text(const std::string& field) const;
  std::string text_or(const std::string& field, const std::string& otherwise) const {
    return has(field) ? text(field) : otherwise;
  }
  std::string choice(const std::string& field, const std::vector<std::string>& options) const;
  std::uint32_t integer(const std::string& field, std::uint32_t low, std::uint32_t high) const;
  bool flag(const std::string& field) const;
  tensix::Cores cores(const std::string& field, const tensix::ChipSpec& chip) const;
  /// From `format` and `tile`.
  TileFormat tile_format() const;

  /// Absent fields are empty.
  std::vector<std::string> texts(const std::string& field) const;
  std::vector<Entry> list(const std::string& field, const std::vector<std::string>& known) const;
  std::vector<std::pair<std::string, YAML::Node>> members(const std::string& field) const;

 private:
  YAML::Node node_of(const std::string& field) const;

  std::vector<std::pair<std::string, YAML::Node>> fields_;
  std::string path_;
};

/// A scalar, or the scalars of a list.
std::vector<std::string> texts_of(const YAML::Node& node, const std::string& path);

/// "x,y", a rectangle "x,y-x,y", several of those apart by spaces, or "all". Row by row, each core once.
tensix::Cores parse_cores(const std::string& text, const tensix::ChipSpec& chip, const std::string& path);

}  // namespace attnsim::user_program
