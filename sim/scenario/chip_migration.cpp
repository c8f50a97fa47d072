#include "sim/scenario/chip_migration.h"

#include <yaml-cpp/yaml.h>

#include <map>

#include "base/text/yaml_text.h"

namespace attnsim {

void migrate_chip_file(const YAML::Node& root) {
  if (!root.IsMap()) return;
  for (auto field : root) {
    if (!field.second.IsMap()) continue;
    field.second.remove("earlier");
    for (auto member : field.second) {
      if (member.first.Scalar() == "units") member.first = "unit";
    }
  }
}

std::string migrated_recorded_chip(const std::string& yaml) {
  using Fields = std::map<std::string, int>;
  const Fields tensix = {
      {"dram_row_change_ns", 0}, {"unpack_streamed_overhead_cycles", 5}, {"matmul_overhead_cycles", 0}};
  const Fields gpu = {{"lone_sms", 0}, {"l2_queue_cycles", 100000}};
  YAML::Node root = load_yaml(yaml, "the trace's chip");
  if (!root.IsMap()) return yaml;
  for (auto field : root) {
    if (field.second.IsMap()) field.second.remove("unit");
  }
  for (const auto& [name, value] : root["sms"] ? gpu : tensix) {
    if (!root[name]) root[name] = value;
  }
  return YAML::Dump(root);
}

}  // namespace attnsim
