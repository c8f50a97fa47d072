#include "sim/sweep/table/old_rows.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/text/text.h"
#include "sim/cli/output_kind.h"
#include "sim/sweep/table/journal.h"

namespace attnsim {

OldRows::OldRows(const Sweep& sweep, std::string table_path)
    : sweep_(sweep), table_path_(std::move(table_path)), header_(header_line(sweep)) {}

OldRows::File& OldRows::file_for(const std::string& fingerprint) {
  if (files_.contains(fingerprint)) return files_.at(fingerprint);
  std::filesystem::path path = table_path_;
  path.replace_extension(fingerprint + path.extension().string());
  check_holds_only(path, OutputKind::kSweepTable);
  File& file = files_.try_emplace(fingerprint, path).first->second;
  const std::string unended = file.lines.read([&](std::string_view line) { file.held.emplace(line); });
  if (!unended.empty()) file.lines.append("");
  if (file.held.empty()) file.lines.append(*file.held.insert(header_).first);
  return file;
}

void OldRows::take(std::string_view line) {
  const std::optional<std::string> fingerprint = other_fingerprint(sweep_, line);
  if (!fingerprint) return;
  File& file = file_for(*fingerprint);
  if (file.held.emplace(line).second) file.lines.append(std::string(line));
}

void OldRows::take_from_journal(const std::string& path) {
  Journal::for_each_line(path, [&](std::size_t /*point*/, std::string_view line) { take(line); });
}

void OldRows::announce(const std::function<void(const std::string&)>& say) {
  for (const auto& [fingerprint, file] : files_) {
    say(
        fmt::format("attnsim: a key, a file or attnsim itself has changed, so the earlier rows of {} are set aside in "
                    "{} ({}), and their points run again",
                    table_path_, file.lines.path(), counted(std::ssize(file.held) - 1, "row")));
  }
  files_.clear();
}

}  // namespace attnsim
