#include "sim/cli/output_kind.h"

#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <string_view>

#include "base/error.h"
#include "base/files/output_file.h"
#include "base/text/text.h"
#include "traces/file/encoding/format.h"

namespace attnsim {
namespace {

/// Whether a file that begins with `start` is of the kind. Files of every release must pass.
bool is_of_kind(std::string_view start, OutputKind kind) {
  const std::string_view first_line = trimmed(start.substr(0, start.find('\n')));
  const auto has = [](std::string_view text, std::string_view part) { return text.find(part) != std::string::npos; };
  switch (kind) {
    case OutputKind::kTrace: return start.starts_with(trace::kMagic);
    case OutputKind::kReport:
      return first_line == "<!DOCTYPE html>" && has(start, "href=\"data:,\">\n<title>attnsim</title>\n");
    case OutputKind::kArray: return start.starts_with("\x93NUMPY");
    case OutputKind::kSweepTable: return has(first_line, ",status,cycles,time_us,") && first_line.ends_with(",sweep");
    // A packet's tag and length; then sequence 1, its state cleared, and the tag of a track's descriptor.
    case OutputKind::kPerfetto: return start.starts_with('\x0a') && start.find("\x50\x01\x68\x01\xe2\x03") == 2;
    case OutputKind::kVcd: return first_line == "$version attnsim $end";
    case OutputKind::kJsonLines:
      return first_line.starts_with(R"({"cycle":)") && has(first_line, R"(,"kind":")") &&
             has(first_line, R"(,"amount":)");
  }
  return false;
}

}  // namespace

void check_outputs(const std::vector<std::string>& outputs, const std::set<std::string>& inputs) {
  std::error_code error;
  const auto identity = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(behind_links(path), error), error);
  };
  std::set<std::filesystem::path> taken;
  for (const std::string& input : inputs) taken.insert(identity(input));
  for (const std::string& output : outputs) {
    if (output.empty() || std::filesystem::is_other(output, error) || taken.insert(identity(output)).second) continue;
    throw InputError(
        fmt::format("cannot write '{}': the command also reads it, or writes something else to it", output));
  }
}

void check_holds_only(const std::string& path, OutputKind kind) {
  constexpr std::array<std::string_view, 7> kNames = {"a trace",
                                                      "a report of attnsim's",
                                                      "a .npy array",
                                                      "a sweep's table",
                                                      "a Perfetto export of attnsim's",
                                                      "a VCD export of attnsim's",
                                                      "a JSON lines export of attnsim's"};
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error) || std::filesystem::is_empty(path, error)) return;
  std::string start(1U << 16U, '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  if (is_open_log(path) || is_of_kind(start, kind)) return;
  throw InputError(fmt::format("cannot write '{}': it exists and is not {}. Choose another name, or remove it", path,
                               kNames.at(static_cast<std::size_t>(kind))));
}

void check_may_replace(const std::string& path, OutputKind kind) {
  if (path.empty()) return;
  check_writable(path);
  check_holds_only(path, kind);
}

}  // namespace attnsim
