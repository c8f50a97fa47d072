#include "sim/result/report/run_page.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "sim/replay/recording.h"

namespace attnsim {
namespace {

/// The user's files that a finding or a wait points into, by the name that `source` gives them.
Json cited_sources(const Json& result, const Inputs::Archive& archive) {
  const std::string citations = json_text({result.value("findings", Json()), result.value("blocked", Json())});
  Json sources = Json::object();
  for (const auto& [path, text] : Inputs::sources_in(archive)) {
    const std::string name = std::filesystem::path(path).filename();
    // Leave out a name that two files share, since either could be the wrong one.
    if (citations.find('"' + name + ':') != std::string::npos) sources[name] = sources.contains(name) ? "" : text;
  }
  return sources;
}

Json run_data(Json result, const Inputs::Archive& archive) {
  result.erase("zones");  // The timeline has them.
  return {{"sources", cited_sources(result, archive)}, {"result", result}};
}

}  // namespace

void RunPage::write(const Simulation& simulation, const Result& result, const Inputs& inputs) {
  if (!file_.is_wanted()) return;
  Json data = run_data(to_json(result), inputs.code());
  data["description"] = result.outline.description;
  data["clock_mhz"] = result.clock_mhz;
  data["hardware"] = {{"dram_bytes_per_cycle", result.dram_peak_bytes_per_cycle}};
  simulation.machine().add_hardware(result, data["hardware"]);
  data["timeline"] = timeline_.finish(simulation.machine().catalog(), result.cycles);
  file_.write("run", data);
}

void RunPage::write_recorded(const trace::TraceReader& trace, const Json& result) const {
  if (!file_.is_wanted()) return;
  viz::Timeline timeline;
  trace.play(timeline);
  Json data = run_data(result, trace.attachments());
  data["description"] = "As the trace recorded it";
  data["clock_mhz"] = Manifest::of(trace).clock_mhz;
  data["timeline"] = timeline.finish(trace, result.value("cycles", std::uint64_t{0}));
  file_.write("run", data);
}

}  // namespace attnsim
