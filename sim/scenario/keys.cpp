#include "sim/scenario/keys.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text/text.h"
#include "sim/run/warning.h"
#include "sim/scenario/chips.h"

namespace attnsim {
namespace {

template <typename AnyKernel>
const AnyKernel* find_kernel(const std::vector<AnyKernel>& kernels, const std::string& name) {
  const auto found = std::ranges::find(kernels, lowercase(name), &AnyKernel::name);
  return found != kernels.end() ? &*found : nullptr;
}

[[noreturn]] void refuse_kernel(const std::string& name) {
  if (find_kernel(all_kernels(), name) != nullptr)
    throw InputError(fmt::format("{} is a Tensix kernel; choose such a chip, as in chip=blackhole", name));
  if (find_kernel(all_gpu_kernels(), name) != nullptr || names_a_file("kernel", name))
    throw InputError(fmt::format("{} is a GPU kernel; choose such a chip, as in chip=h100", name));
  throw InputError(fmt::format("unknown kernel '{}'{} (`attnsim list kernels` names them)", name,
                               suggestion(name, all_kernel_names())));
}

const GpuKernel& gpu_kernel_named(const std::string& name) {
  const std::vector<GpuKernel>& kernels = all_gpu_kernels();
  if (names_a_file("kernel", name)) return *std::ranges::find(kernels, kOwnGpuKernel, &GpuKernel::name);
  if (const GpuKernel* kernel = find_kernel(kernels, name)) return *kernel;
  refuse_kernel(name);
}

bool declares(const std::vector<Key>& keys, std::string_view name) {
  return std::ranges::count(keys, name, &Key::name) != 0;
}

std::string_view spoken_name(std::string_view kernel) { return kernel == kOwnGpuKernel ? "your kernel" : kernel; }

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
          {"kernel", "resident_decode", "See `attnsim list kernels`; on a GPU the default is fa3_paged"},
          {"jitter", "0", "Non-zero: a seed for legal random delays, to try another schedule"},
          {"silence", "", "Findings to hide: a list of KIND or KIND@FILE:LINE"},
          {"check_ordering", "true", "Look for races and missing barriers; off for built-in code with --timing-only"},
          {"max_idle_instructions", "100000000", "A processor that runs this long without progress is a livelock"},
          {"max_cycles", "", "A run this long is a livelock; by default a limit only for kernels of your own"}};
}

std::vector<KernelEntry> all_kernel_entries() {
  std::vector<KernelEntry> entries;
  for (const Kernel& kernel : all_kernels()) entries.push_back({kernel.name, kernel.summary, &kernel.keys, false});
  for (const GpuKernel& kernel : all_gpu_kernels())
    entries.push_back({kernel.name, kernel.summary, &kernel.keys, true});
  return entries;
}

std::vector<std::string> all_kernel_names() {
  std::set<std::string> names;
  for (const KernelEntry& kernel : all_kernel_entries()) {
    if (kernel.name != kOwnGpuKernel) names.emplace(kernel.name);
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> all_key_names() {
  std::vector<std::string> names;
  for (const Key& key : general_keys()) names.emplace_back(key.name);
  for (const KernelEntry& kernel : all_kernel_entries()) {
    for (const Key& key : *kernel.keys) names.emplace_back(key.name);
  }
  return names;
}

std::vector<KernelEntry> kernels_named(const std::string& name) {
  std::vector<KernelEntry> entries = all_kernel_entries();
  const std::string wanted = names_a_file("kernel", name) ? std::string(kOwnGpuKernel) : lowercase(name);
  std::erase_if(entries, [&](const KernelEntry& entry) { return entry.name != wanted; });
  if (entries.empty()) refuse_kernel(name);
  return entries;
}

KernelEntry kernel_entry_of(const Scenario& scenario) {
  Inputs inputs;
  if (gpu::is_gpu(chip_of(scenario.values(), inputs))) {
    const GpuKernel& kernel = gpu_kernel_of(scenario);
    return {kernel.name, kernel.summary, &kernel.keys, true};
  }
  const Kernel& kernel = kernel_of(scenario);
  return {kernel.name, kernel.summary, &kernel.keys, false};
}

const GpuKernel& gpu_kernel_of(const Scenario& scenario) {
  const auto& values = scenario.values();
  if (values.contains("program"))
    throw InputError("a program is made of Tensix kernels; on a GPU, give kernel=FILE.cpp");
  return gpu_kernel_named(values.contains("kernel") ? values.at("kernel") : "fa3_paged");
}

const Kernel& kernel_of(const Scenario& scenario) {
  const auto& values = scenario.values();
  const std::string name = Settings(values, general_keys()).text("kernel");
  const bool has_program = values.contains("program");
  if (has_program && values.contains("kernel") && name != "program")
    throw InputError("give either kernel or program, not both");
  if (const Kernel* kernel = find_kernel(all_kernels(), has_program ? "program" : name)) return *kernel;
  refuse_kernel(name);
}

Settings checked_settings(const Scenario& scenario, std::string_view kernel, const std::vector<Key>& keys,
                          const RunRequest& request) {
  const std::vector<Key> own = joined({general_keys(), keys});
  const std::vector<std::string> existing = all_key_names();
  for (const auto& entry : scenario.values()) {
    const std::string& key = entry.first;
    if (key.starts_with("chip.") || declares(own, key)) continue;
    const bool is_parameter = key.starts_with("param.");
    if (is_parameter && kernel == kOwnGpuKernel) continue;
    if (!is_parameter && std::ranges::count(existing, key) == 0) {
      throw InputError(fmt::format("unknown key '{}'{} (`attnsim list keys {}` names them)", key,
                                   suggestion(key, existing), kernel));
    }
    if (request.print) request.print(warning_line(fmt::format("{} does not use the key {}", spoken_name(kernel), key)));
  }
  for (const auto& [key, place] : scenario.blank_keys()) {
    if (!is_key(key) && key != "format")
      throw InputError(fmt::format("{}unknown key '{}'{}", place, key, suggestion(key, existing)));
  }
  return {scenario.values(), own};
}

void print_plan_warnings(const Settings& settings, std::string_view kernel, const std::vector<Key>& keys,
                         const RunRequest& request) {
  if (!request.print) return;
  for (const std::string& warning : settings.warnings()) request.print(warning_line(warning));
  for (const std::string& key : settings.unread(keys))
    request.print(
        warning_line(fmt::format("with these settings, {} does not use the key {}", spoken_name(kernel), key)));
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

bool is_key(std::string_view name) {
  static const std::vector<std::string> names = all_key_names();
  const bool is_path = name.starts_with("chip.") || name.starts_with("program.") || name.starts_with("param.");
  return is_path ? name.find_first_of("=,;\t|") == std::string_view::npos : std::ranges::count(names, name) != 0;
}

}  // namespace attnsim
