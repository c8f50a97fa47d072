#include "sim/scenario/chips.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "base/error.h"
#include "base/files/files.h"
#include "base/text/text.h"
#include "base/text/yaml_text.h"
#include "models/common/spec/embedded.h"
#include "models/gpu/spec.h"
#include "sim/scenario/chip_migration.h"

namespace attnsim {
namespace {

ChipFile load(const std::filesystem::path& folder, const std::string& name, Inputs& inputs, int depth) {
  constexpr int kMaxBases = 8;
  if (depth > kMaxBases) throw InputError(fmt::format("the bases go more than {} deep, or in a circle", kMaxBases));
  const std::filesystem::path path = path_from(folder, name);
  const auto load_base = [&](const std::string& base) { return load(path.parent_path(), base, inputs, depth + 1); };
  if (is_yaml_path(name)) {
    const YAML::Node root = load_yaml(inputs.file(path), path);
    migrate_chip_file(root);
    return ChipFile::parse(root, path, load_base);
  }
  const std::string lower = lowercase(name);
  const std::string builtin = lower == "wormhole_b0" ? "wormhole" : lower;
  if (const auto text = find_embedded(embedded_chips(), builtin + ".yaml"))
    return ChipFile::parse(YAML::Load(std::string(*text)), builtin, load_base, true);
  throw InputError("chip", fmt::format("unknown chip '{}'{} (the chips are {}, or a .yaml file)", name,
                                       suggestion(name, builtin_chip_names()), fmt::join(builtin_chip_names(), ", ")));
}

}  // namespace

std::vector<std::string> builtin_chip_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embedded_chips()) names.emplace_back(file.name.substr(0, file.name.rfind('.')));
  return names;
}

ChipFamily family_of(const ChipFile& chip) { return gpu::is_gpu(chip) ? ChipFamily::kGpu : ChipFamily::kTensix; }

ChipFile load_chip(const std::string& name, Inputs& inputs) {
  // Built-in chips are parsed once, since that takes as long as a small run. A sweep's workers inherit them.
  static std::map<std::string, ChipFile> parsed_builtins;
  if (!find_embedded(embedded_chips(), name + ".yaml")) return load("", name, inputs, 0);
  if (!parsed_builtins.contains(name)) parsed_builtins.emplace(name, load("", name, inputs, 0));
  return parsed_builtins.at(name);
}

ChipFile chip_of(const std::map<std::string, std::string>& scenario_values, Inputs& inputs) {
  constexpr std::string_view kPrefix = "chip.";
  const auto named = scenario_values.find("chip");
  ChipFile chip = load_chip(named != scenario_values.end() ? named->second : "blackhole", inputs);
  for (const auto& entry : scenario_values) {
    if (entry.first.starts_with(kPrefix)) chip.set(entry.first.substr(kPrefix.size()), entry.second);
  }
  return chip;
}

}  // namespace attnsim
