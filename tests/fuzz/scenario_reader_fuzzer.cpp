// Any bytes as a scenario, with what follows a "%" as an override, and as a chip file.
#include "models/common/chip_file.h"
#include "models/common/error.h"
#include "sim/scenario.h"

namespace attnsim {
namespace {

void read_as_scenario(const std::string& bytes) {
  const std::size_t mark = bytes.find('%');
  Scenario scenario = Scenario::parse(bytes.substr(0, mark), "folder", "input");
  if (mark != std::string::npos) scenario.set(bytes.substr(mark + 1));
  Scenario::parse(scenario.to_yaml(), "", "the trace's scenario");
}

void read_as_chip(const std::string& bytes) {
  const auto base = [](const std::string& /*name*/) {
    return ChipFile::parse("{architecture: a, name: b, clock_mhz: 1}", "base", nullptr, true);
  };
  const ChipFile chip = ChipFile::parse(bytes, "input", base);
  ChipFile::parse(chip.to_yaml(), "output", base).number("clock_mhz", 1, 1e4);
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
