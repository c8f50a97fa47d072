#include "sim/scenario/input_files.h"

#include "kernels/workloads/model/checkpoint/checkpoint.h"
#include "kernels/workloads/model/models.h"
#include "sim/jobs/outcome.h"
#include "sim/scenario/chips.h"

namespace attnsim {

std::set<std::string> input_files_of(const Scenario& scenario) {
  Inputs inputs;
  const auto follow = [&](const char* key, auto load) {
    if (!scenario.values().contains(key)) return;
    // What is wrong with a file is for its run to say.
    attempted([&] { load(scenario.values().at(key), inputs); });
  };
  follow("chip", load_chip);
  follow("model", model_named);
  std::set<std::string> files = scenario.paths();
  follow("weights", [&](const std::string& path, Inputs& from) {
    files.insert(Checkpoint::file_beside(path, "config.json", from));
    files.merge(Checkpoint(path, from).files());
  });
  files.insert(inputs.disk_paths().begin(), inputs.disk_paths().end());
  return files;
}

}  // namespace attnsim
