// Any bytes as a scenario, with what follows a "%" as an override, and as a chip file.
#include <yaml-cpp/yaml.h>

#include "base/error.h"
#include "base/text/yaml_text.h"
#include "models/common/spec/chip_file.h"
#include "sim/scenario/scenario.h"

namespace attnsim {

/// Stands in for the function of keys.cpp, which would need every kernel linked in.
bool names_a_file(std::string_view key, const std::string& /*value*/) { return key == "chip" || key == "reader"; }

namespace {

void read_as_scenario(const std::string& bytes) {
  const std::size_t mark = bytes.find('%');
  Scenario scenario = Scenario::parse(bytes.substr(0, mark), "folder", "input");
  if (mark != std::string::npos) scenario.set(bytes.substr(mark + 1));
  Scenario::parse(scenario.to_yaml(), "", "the trace's scenario");
}

void read_as_chip(const std::string& bytes) {
  const auto base = [](const std::string& /*name*/) {
    return ChipFile::parse(YAML::Load("{architecture: a, name: b, clock_mhz: {value: 1, unit: MHz}}"), "base", nullptr,
                           true);
  };
  const ChipFile chip = ChipFile::parse(load_yaml(bytes, "input"), "input", base);
  ChipFile::parse(load_yaml(chip.to_yaml(), "output"), "output", base).number("clock_mhz", 1, 1e4);
}

}  // namespace
}  // namespace attnsim

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto read : {attnsim::read_as_scenario, attnsim::read_as_chip}) {
    try {
      read(std::string(data, data + size));
    } catch (const attnsim::InputError&) {
      continue;
    }
  }
  return 0;
}
