#include "traces/export.h"

#include <fmt/core.h>

#include <filesystem>

#include "kernels/plan/files.h"
#include "models/common/error.h"
#include "sim/commands/commands.h"
#include "sim/replay/recording.h"

namespace attnsim {
namespace {

namespace fs = std::filesystem;

/// The sender chose the names, so only a plain last component is used, and no file is replaced.
void extract_sources(const trace::TraceReader& trace, const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error || !fs::is_empty(folder, error))
    throw InputError(fmt::format("--sources needs a new or empty folder, not '{}'", folder.string()));
  std::size_t count = 0;
  for (const auto& source : Inputs::sources_in(trace.attachments())) {
    std::string name = fs::path(source.first).filename().string().substr(0, 200);
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.' && letter != '-'; }, '_');
    ++count;
    while (name.empty() || name.starts_with('.') || fs::exists(folder / name))
      name.insert(0, fmt::format("{}_", count));
    OutputFile file(folder / name);
    file.stream() << source.second;
    file.commit();
    print_result((folder / name).string() + "\n");
  }
  if (count == 0) print_aside("attnsim: the trace holds no sources; its kernels are built in");
}

}  // namespace

ExitStatus ExportCommand::operator()() const {
  if (perfetto.empty() && vcd.empty() && jsonl.empty() && sources.empty())
    throw InputError("export needs --perfetto, --vcd, --jsonl or --sources");
  const trace::TraceReader reader(trace);
  if (!reader.complete())
    print_aside(fmt::format("attnsim: {} was cut short; exporting up to cycle {}", trace, reader.last_cycle()));
  const double clock_mhz = Manifest::of(reader).clock_mhz;
  const auto write = [&](const std::string& path, auto exporter) {
    std::error_code error;
    if (path.empty()) return;
    if (fs::equivalent(path, trace, error)) throw InputError(fmt::format("'{}' is the trace itself", path));
    OutputFile file(path);
    exporter(file.stream());
    file.commit();
  };
  write(perfetto, [&](std::ostream& out) { export_perfetto(reader, out, clock_mhz); });
  write(vcd, [&](std::ostream& out) { export_vcd(reader, out, clock_mhz); });
  write(jsonl, [&](std::ostream& out) { export_jsonl(reader, out); });
  if (!sources.empty()) extract_sources(reader, sources);
  return kExitOk;
}

}  // namespace attnsim
