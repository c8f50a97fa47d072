#include "sim/scenario/input_files.h"

#include "sim/jobs/outcome.h"
#include "sim/scenario/keys.h"

namespace attnsim {

std::set<std::string> input_files_of(const Scenario& scenario) {
  Inputs inputs;
  for (const auto& entry : scenario.values()) {
    const Key* key = find_key(all_keys(), entry.first);
    // A bad file is ignored here; its run reports it.
    if (key != nullptr && key->type.follow != nullptr) attempted([&] { key->type.follow(entry.second, inputs); });
  }
  std::set<std::string> files = scenario.paths();
  files.insert(inputs.disk_paths().begin(), inputs.disk_paths().end());
  return files;
}

}  // namespace attnsim
