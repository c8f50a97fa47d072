#include "sim/scenario/keys.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text/text.h"
#include "kernels/tensix/program/overrides.h"
#include "sim/scenario/chips.h"

namespace attnsim {
namespace {

std::string_view spoken_name(const Kernel& kernel) { return kernel.name == kKernelFile ? "your kernel" : kernel.name; }

void follow_chip(const std::string& name, Inputs& inputs) { load_chip(name, inputs); }

Silence parse_silence(const std::string& text) {
  const std::size_t at = std::min(text.find('@'), text.size());
  const std::optional<FindingKind> kind = trace::finding_kind_named(lowercase(text.substr(0, at)));
  if (!kind)
    throw InputError("silence",
                     fmt::format("silence takes KIND or KIND@FILE:LINE, such as race@reader.cpp:12, not '{}'", text));
  return {*kind, text.substr(std::min(at + 1, text.size()))};
}

}  // namespace

const std::vector<Key>& general_keys() {
  using namespace keys;
  constexpr std::int64_t kMostCycles = std::int64_t{1} << 50;
  static const std::vector<Key> general = {
      shape("chip", name_or_path(builtin_chip_names, follow_chip), "blackhole",
            "A built-in chip or a .yaml file; chip.FIELD=VALUE overrides a field"),
      tuning("kernel", name_or_path(all_kernel_names), "",
             "One that `attnsim list kernels` names; each family of chips has a default"),
      option("jitter", integer(0), "0", "Non-zero: a seed for legal random delays, to try another schedule"),
      option("silence", list(), "", "Findings to hide, each as KIND or KIND@FILE:LINE"),
      option("check_ordering", flag(), "true",
             "Look for races and missing barriers; off for built-in code with --timing-only"),
      option("max_idle_instructions", integer(1000, kMostCycles), "100000000",
             "A processor that runs this long without progress is a livelock"),
      option("max_cycles", integer(1, kMostCycles), "",
             "A run this long is a livelock; by default a limit only for kernels of your own")};
  return general;
}

const std::vector<Key>& all_keys() {
  static const std::vector<Key> all = [] {
    std::vector<Key> found = general_keys();
    for (const Kernel& kernel : all_kernels()) found.insert(found.end(), kernel.keys.begin(), kernel.keys.end());
    return found;
  }();
  return all;
}

bool is_key(std::string_view name) {
  if (name.find_first_of("=,;\t|") != std::string_view::npos) return false;
  return name.starts_with("chip.") || name.starts_with("program.") || find_key(all_keys(), name) != nullptr;
}

bool has_role(std::string_view name, KeyRole role) {
  return std::ranges::any_of(all_keys(), [&](const Key& key) { return key.role == role && key.covers(name); });
}

bool names_a_file(std::string_view key, const std::string& value) {
  if (is_program_key(key)) return user_program::is_path(key, value);
  const std::string name = lowercase(key);
  if (name == "kernel") return is_kernel_file(value);
  const Key* declared = find_key(all_keys(), name);
  if (declared == nullptr) return false;
  if (declared->type.kind != KeyType::Kind::kNameOrPath) return declared->type.kind == KeyType::Kind::kPath;
  return value.find('/') != std::string::npos || is_yaml_path(value) || has_extension(value, ".json") ||
         has_extension(value, ".npy");
}

void check_is_key(const std::string& name, std::string_view kernel) {
  if (is_key(name)) return;
  std::vector<std::string> names;
  for (const Key& key : all_keys()) names.emplace_back(key.name);
  throw InputError(name, fmt::format("unknown key '{}'{} (`attnsim list keys {}` names them)", name,
                                     suggestion(name, names), kernel));
}

Settings checked_settings(const Scenario& scenario, const Kernel& kernel, const RunRequest& request) {
  Settings settings(scenario.values(), joined({general_keys(), kernel.keys}), scenario.program());
  for (const std::string& key : scenario.blank_keys()) check_is_key(key, kernel.name);
  for (const std::string& key : settings.given_keys()) {
    check_is_key(key, kernel.name);
    if (request.warn && !key.starts_with("chip.") && !settings.declares(key))
      request.warn(fmt::format("{} does not use the key {}", spoken_name(kernel), key));
  }
  return settings;
}

void print_plan_warnings(const Settings& settings, const Kernel& kernel, const RunRequest& request) {
  if (!request.warn) return;
  for (const std::string& warning : settings.warnings()) request.warn(warning);
  for (const Key& key : kernel.keys) {
    if (settings.is_given(key.name) && !settings.is_used(key.name))
      request.warn(fmt::format("with these settings, {} does not use the key {}", spoken_name(kernel), key.name));
  }
}

bool has_own_code(const Settings& settings, const Kernel& kernel) {
  const auto brings_code = [&](const Key& key) { return key.role == KeyRole::kCode && settings.is_given(key.name); };
  return kernel.name == kKernelFile || settings.program() != nullptr || std::ranges::any_of(kernel.keys, brings_code);
}

RunOptions run_options(Settings& settings, const RunRequest& request) {
  RunOptions options = {.timing_only = request.timing_only,
                        .check_ordering = settings.flag("check_ordering"),
                        .stop_at = request.stop_at,
                        .print = request.print};
  options.jitter_seed = settings.wide_integer("jitter");
  options.max_idle_instructions = settings.wide_integer("max_idle_instructions");
  if (settings.has("max_cycles")) options.max_cycles = settings.wide_integer("max_cycles");
  for (const std::string& text : settings.list("silence")) options.silences.push_back(parse_silence(text));
  return options;
}

}  // namespace attnsim
