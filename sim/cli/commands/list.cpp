#include <fmt/format.h>

#include "base/error.h"
#include "base/text/text.h"
#include "kernels/tensix/toolchain/toolchain.h"
#include "kernels/workloads/model/models.h"
#include "models/gpu/spec.h"
#include "sim/cli/commands/commands.h"
#include "sim/cli/key_tables.h"
#include "sim/scenario/chips.h"
#include "sim/scenario/kernels.h"

namespace attnsim {
namespace {

std::string chips_text(const std::string& name) {
  Inputs inputs;
  if (!name.empty()) return load_chip(name, inputs).to_yaml();
  std::string text;
  for (const std::string& builtin : builtin_chip_names()) {
    const ChipFile file = load_chip(builtin, inputs);
    if (gpu::is_gpu(file)) {
      const auto chip = gpu::ChipSpec::from(file);
      text += fmt::format("{:<18}{} SMs at {} MHz, {} KiB of shared memory each, HBM at {:.0f} GB/s\n", builtin,
                          chip.sms, chip.clock_mhz, chip.shared_bytes_per_sm / 1024,
                          chip.dram.peak_bytes_per_cycle * chip.clock_mhz / 1000);
      continue;
    }
    const auto chip = tensix::ChipSpec::from(file);
    text += fmt::format("{:<18}{}x{} Tensix cores at {} MHz, {} KiB of L1 each, {} DRAM banks ({:.0f} GB/s)\n", builtin,
                        chip.grid_width(), chip.grid_height(), chip.clock_mhz, chip.l1_bytes / 1024, chip.dram.banks,
                        chip.dram.peak_bytes_per_cycle * chip.dram.banks * chip.clock_mhz / 1000);
  }
  return text;
}

std::string kernels_text() {
  std::string text;
  for (const Kernel& kernel : all_kernels())
    text += fmt::format("{:<18}{:<8}{}\n", kernel.name, name_of(kernel.family()), kernel.summary);
  return text;
}

std::string models_text() {
  std::string text;
  Inputs inputs;
  for (const std::string& name : model_preset_names())
    text += fmt::format("{:<18}{}\n", name, model_named(name, inputs).describe());
  return text;
}

std::string keys_text(const std::string& name) {
  const std::vector<const Kernel*> kernels = name.empty() ? std::vector{&kernel_of(Scenario())} : kernels_named(name);
  std::string text;
  for (const Kernel* kernel : kernels) {
    if (kernels.size() > 1) text += kernel->family() == ChipFamily::kGpu ? "\non a GPU\n" : "on Tensix\n";
    text += keys_table(*kernel);
  }
  return text;
}

std::string listing(const std::string& topic, const std::string& subject) {
  if (topic == "chips") return chips_text(subject);
  if (topic == "keys") return keys_text(subject);
  if (!subject.empty()) throw InputError(fmt::format("list {} takes no name", topic));
  if (topic == "kernels") return kernels_text();
  if (topic == "models") return models_text();
  if (topic == "api") return api_listing();
  if (topic.empty()) return "chips\n" + chips_text("") + "\nkernels\n" + kernels_text() + "\nmodels\n" + models_text();
  throw InputError(fmt::format("list takes chips, kernels, models, keys or api, not '{}'{}", topic,
                               suggestion(topic, {"chips", "kernels", "models", "keys", "api"})));
}

}  // namespace

ExitStatus ListCommand::operator()() const {
  if (markdown && (lowercase(topic) != "keys" || !subject.empty()))
    throw InputError("--markdown is for `attnsim list keys`, with no kernel");
  print_result(markdown ? keys_page() : listing(lowercase(topic), subject));
  return kExitOk;
}

}  // namespace attnsim
