#include "sim/scenario/kernels.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text/text.h"
#include "sim/scenario/chips.h"

namespace attnsim {

std::string_view name_of(ChipFamily family) { return family == ChipFamily::kGpu ? "GPU" : "Tensix"; }

bool is_kernel_file(std::string_view value) {
  return has_extension(value, ".cpp") || has_extension(value, ".cc") || has_extension(value, ".cu");
}

std::vector<std::string> all_kernel_names() {
  std::set<std::string> names;
  for (const Kernel& kernel : all_kernels()) {
    if (kernel.name != kKernelFile) names.emplace(kernel.name);
  }
  return {names.begin(), names.end()};
}

std::vector<const Kernel*> kernels_named(const std::string& name) {
  const std::string wanted = is_kernel_file(name) ? std::string(kKernelFile) : lowercase(name);
  std::vector<const Kernel*> kernels;
  for (const Kernel& kernel : all_kernels()) {
    if (kernel.name == wanted) kernels.push_back(&kernel);
  }
  if (!kernels.empty()) return kernels;
  throw InputError("kernel", fmt::format("unknown kernel '{}'{} (`attnsim list kernels` names them)", name,
                                         suggestion(name, all_kernel_names())));
}

const Kernel& kernel_of(const Scenario& scenario, ChipFamily family) {
  const auto given = scenario.values().find("kernel");
  std::string name = given != scenario.values().end() ? given->second : "";
  if (scenario.program()) {
    if (family == ChipFamily::kGpu)
      throw InputError("a program is made of Tensix kernels; on a GPU, give kernel=FILE.cpp");
    if (!name.empty() && name != "program") throw InputError("give either kernel or program, not both");
    name = "program";
  }
  if (name.empty()) {
    return *std::ranges::find_if(all_kernels(),
                                 [&](const Kernel& kernel) { return kernel.is_default && kernel.family() == family; });
  }
  const std::vector<const Kernel*> kernels = kernels_named(name);
  const auto found = std::ranges::find(kernels, family, &Kernel::family);
  if (found != kernels.end()) return **found;
  const ChipFamily other = kernels.front()->family();
  throw InputError("kernel", fmt::format("{} is a {} kernel; choose such a chip, as in chip={}", name, name_of(other),
                                         other == ChipFamily::kGpu ? "h100" : "blackhole"));
}

const Kernel& kernel_of(const Scenario& scenario) {
  Inputs inputs;
  return kernel_of(scenario, family_of(chip_of(scenario.values(), inputs)));
}

}  // namespace attnsim
