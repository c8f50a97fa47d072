#include "traces/export/export.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "base/files/output_file.h"
#include "base/text/text.h"
#include "kernels/plan/source_layout.h"
#include "sim/cli/commands/commands.h"
#include "sim/cli/output_kind.h"
#include "sim/jobs/progress.h"
#include "sim/replay/recording.h"

namespace attnsim {
namespace {

namespace fs = std::filesystem;

void extract_sources(const trace::TraceReader& trace, const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error || !fs::is_empty(folder, error))
    throw InputError(fmt::format("--sources needs a new or empty folder, not '{}'", folder.string()));
  const std::map<std::string, std::string> sources = Inputs::sources_in(trace.attachments());
  const SourceLayout layout(sources);
  for (const auto& source : sources) {
    const fs::path path = folder / layout.place_of(source.first);
    write_file(path, source.second);
    print_result(path.string() + "\n");
    if (!source.first.ends_with(layout.place_of(source.first).string()) && !path.string().ends_with(source.first)) {
      print_warning(
          fmt::format("{} was {}; change any include of it to match", path.string(), printable(source.first)));
    }
  }
  if (sources.empty()) print_aside("attnsim: the trace holds no sources; its kernels are built in");
}

}  // namespace

ExitStatus ExportCommand::operator()() const {
  if (perfetto.empty() && vcd.empty() && jsonl.empty() && sources.empty())
    throw InputError("export needs --perfetto, --vcd, --jsonl or --sources");
  check_outputs({perfetto, vcd, jsonl}, {trace});
  check_may_replace(perfetto, OutputKind::kPerfetto);
  check_may_replace(vcd, OutputKind::kVcd);
  check_may_replace(jsonl, OutputKind::kJsonLines);
  const trace::TraceReader reader(trace);
  if (!sources.empty()) extract_sources(reader, sources);
  if (!reader.complete())
    print_aside(fmt::format("attnsim: {} was cut short; exporting up to cycle {}", trace, reader.last_cycle()));
  const double clock_mhz = Manifest::of(reader).clock_mhz;
  const auto write = [&](const std::string& path, auto exporter) {
    if (path.empty()) return;
    const InterruptGuard guard;
    OutputFile file(path);
    const RemovedOnInterrupt unfinished(file.draft());
    exporter(file.stream());
    file.commit();
  };
  write(perfetto, [&](std::ostream& out) { export_perfetto(reader, out, clock_mhz); });
  write(vcd, [&](std::ostream& out) { export_vcd(reader, out, clock_mhz); });
  write(jsonl, [&](std::ostream& out) { export_jsonl(reader, out); });
  return kExitOk;
}

}  // namespace attnsim
