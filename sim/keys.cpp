#include "sim/keys.h"

#include <fmt/core.h>

#include "models/common/error.h"
#include "models/common/text.h"

namespace attnsim {
namespace {

constexpr std::array<std::string_view, 5> kUnmodelledKernels = {"fa3_paged", "triton_sdpa", "ragged_prefill", "gemm",
                                                                "layer"};
constexpr std::array<std::string_view, 14> kKeysOfUnmodelledKernels = {
    "block_m",  "block_n", "warps", "stages", "splits",      "load_path",     "pack_gqa",
    "k_layout", "m",       "n",     "k",      "weight_bits", "weight_layout", "mlp"};

bool declares(const std::vector<Key>& keys, std::string_view name) {
  return std::ranges::count(keys, name, &Key::name) != 0;
}

Silence parse_silence(const std::string& text) {
  const std::size_t at = std::min(text.find('@'), text.size());
  const std::optional<FindingKind> kind = trace::finding_kind_named(lowercase(text.substr(0, at)));
  if (!kind)
    throw InputError(fmt::format("silence takes KIND or KIND@FILE:LINE, such as race@reader.cpp:12, not '{}'", text));
  return {*kind, text.substr(std::min(at + 1, text.size()))};
}

}  // namespace

std::vector<Key> general_keys() {
  return {{"chip", "blackhole", "A built-in chip or a .yaml file; chip.FIELD=VALUE overrides a field"},
          {"kernel", "resident_decode", "See `attnsim list kernels`"},
          {"jitter", "0", "Non-zero: a seed for legal random delays, to try another schedule"},
          {"silence", "", "Findings to hide: a list of KIND or KIND@FILE:LINE"},
          {"check_ordering", "true", "Look for races and missing barriers; off for built-in code with --timing-only"},
          {"max_idle_instructions", "100000000", "A processor that runs this long without progress is a livelock"},
          {"max_cycles", "", "A run this long is a livelock; by default a limit only for kernels of your own"}};
}

std::vector<std::string> all_key_names() {
  std::vector<std::string> names(kKeysOfUnmodelledKernels.begin(), kKeysOfUnmodelledKernels.end());
  for (const Key& key : general_keys()) names.emplace_back(key.name);
  for (const Kernel& kernel : all_kernels()) {
    for (const Key& key : kernel.keys) names.emplace_back(key.name);
  }
  return names;
}

const Kernel& kernel_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Kernel& kernel : all_kernels()) {
    if (kernel.name == lowercase(name)) return kernel;
    names.emplace_back(kernel.name);
  }
  if (std::ranges::count(kUnmodelledKernels, lowercase(name)) != 0)
    throw NotModelled(fmt::format("this release has no kernel {}", name));
  throw InputError(
      fmt::format("unknown kernel '{}'{} (`attnsim list kernels` names them)", name, suggestion(name, names)));
}

const Kernel& kernel_of(const Scenario& scenario) {
  const auto& values = scenario.values();
  const std::string name = Settings(values, general_keys()).text("kernel");
  if (!values.contains("program")) return kernel_named(name);
  if (values.contains("kernel") && name != "program") throw InputError("give either kernel or program, not both");
  return kernel_named("program");
}

Settings checked_settings(const Scenario& scenario, std::string_view kernel, const std::vector<Key>& keys,
                          const RunRequest& request) {
  const std::vector<Key> own = joined({general_keys(), keys});
  std::vector<std::string> existing;
  existing.reserve(own.size());
  for (const Key& key : own) existing.emplace_back(key.name);
  for (const Kernel& other : all_kernels()) {
    for (const Key& key : other.keys) existing.emplace_back(key.name);
  }
  for (const auto& entry : scenario.values()) {
    const std::string& key = entry.first;
    if (key.starts_with("chip.") || declares(own, key)) continue;
    if (std::ranges::count(existing, key) + std::ranges::count(kKeysOfUnmodelledKernels, key) == 0) {
      throw InputError(fmt::format("unknown key '{}'{} (`attnsim list keys {}` names them)", key,
                                   suggestion(key, existing), kernel));
    }
    if (request.print) request.print(fmt::format("attnsim: warning: {} does not use the key {}", kernel, key));
  }
  return {scenario.values(), own};
}

RunOptions run_options(const Settings& settings, const RunRequest& request) {
  RunOptions options = {.timing_only = request.timing_only,
                        .check_ordering = settings.flag("check_ordering"),
                        .stop_at = request.stop_at,
                        .print = request.print};
  options.jitter_seed = settings.wide_integer("jitter", 0, INT64_MAX);
  options.max_idle_instructions = settings.wide_integer("max_idle_instructions", 1000, std::uint64_t{1} << 50);
  if (settings.has("max_cycles")) options.max_cycles = settings.wide_integer("max_cycles", 1, std::uint64_t{1} << 50);
  for (const std::string& text : settings.list("silence")) options.silences.push_back(parse_silence(text));
  return options;
}

}  // namespace attnsim
