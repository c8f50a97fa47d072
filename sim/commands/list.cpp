#include <fmt/core.h>

#include "kernels/attention/models.h"
#include "models/common/error.h"
#include "models/common/text.h"
#include "sim/chips.h"
#include "sim/commands/commands.h"
#include "sim/keys.h"

namespace attnsim {
namespace {

std::string chips_text(const std::string& name) {
  Inputs inputs;
  if (!name.empty()) return load_chip(name, inputs).to_yaml();
  std::string text;
  for (const std::string& builtin : builtin_chip_names()) {
    const auto chip = tensix::ChipSpec::from(load_chip(builtin, inputs));
    text += fmt::format("{:<18}{}x{} Tensix cores at {} MHz, {} KiB of L1 each, {} DRAM banks ({:.0f} GB/s)\n", builtin,
                        chip.grid_width(), chip.grid_height(), chip.clock_mhz, chip.l1_bytes / 1024, chip.dram.banks,
                        chip.dram.peak_bytes_per_cycle * chip.dram.banks * chip.clock_mhz / 1000);
  }
  return text;
}

std::string kernels_text() {
  std::string text;
  for (const Kernel& kernel : all_kernels()) text += fmt::format("{:<18}{}\n", kernel.name, kernel.summary);
  return text;
}

std::string models_text() {
  std::string text;
  for (const ModelShape& model : model_presets())
    text += fmt::format("{:<18}{} heads on {}, dim {}; hidden size {}, MLP {}, {} layers\n", model.name, model.heads,
                        model.kv_heads, model.head_dim, model.hidden_size, model.mlp_size, model.layers);
  return text;
}

std::string keys_text(const std::string& kernel) {
  std::string text = fmt::format("{:<23}{:<17}{}\n", "key", "default", "meaning");
  for (const Key& key : joined({general_keys(), kernel_named(kernel.empty() ? "resident_decode" : kernel).keys})) {
    text += fmt::format("{:<23}{:<17}{}\n", key.name, key.fallback, key.help);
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
  print_result(listing(lowercase(topic), subject));
  return kExitOk;
}

}  // namespace attnsim
