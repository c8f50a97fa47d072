#include <fmt/core.h>

#include <filesystem>

#include "base/embedded.h"
#include "base/error.h"
#include "base/files/output_file.h"
#include "base/text/shell_words.h"
#include "base/text/text.h"
#include "sim/cli/commands/commands.h"
#include "sim/cli/key_tables.h"
#include "sim/scenario/keys.h"

namespace attnsim {

std::span<const EmbeddedFile> embedded_starter();
std::span<const EmbeddedFile> embedded_gpu_starter();

namespace {

using NewFiles = std::map<std::filesystem::path, std::string>;

/// The given keys, and as comments the others that their kernel has.
std::string scenario_text(const Scenario& scenario) {
  const Kernel& kernel = kernel_of(scenario);
  checked_settings(scenario, kernel, {.warn = print_warning});
  std::string text = scenario.to_yaml() + fmt::format("\n# The other keys of {}, with their defaults.\n", kernel.name);
  for (const Key& key : keys_of_a_run(kernel)) {
    if (scenario.values().contains(std::string(key.name))) continue;
    text += fmt::format("# {:<34} # {}\n", fmt::format("{}: {}", key.name, key.fallback), described(key));
  }
  return text;
}

/// The files of a new kernel: a copy of examples/gpu_kernel, or of examples/starter and the sources that it borrows.
NewFiles kernel_files(const std::filesystem::path& folder, const Scenario& scenario) {
  constexpr std::string_view kBorrowed = "../first_kernel/";
  constexpr std::string_view kChip = "\nchip: ";
  NewFiles files;
  const bool is_gpu = kernel_of(scenario).family() == ChipFamily::kGpu;
  for (const EmbeddedFile& file : is_gpu ? embedded_gpu_starter() : embedded_starter()) {
    std::string text(file.bytes);
    for (std::size_t at = 0; (at = text.find(kBorrowed)) != std::string::npos;) text.erase(at, kBorrowed.size());
    if (const std::size_t at = text.find(kChip); at != std::string::npos && scenario.values().contains("chip")) {
      const std::string given = scenario.to_yaml();
      text.replace(at, text.find('\n', at + 1) + 1 - at, given.substr(given.find(kChip)));
    }
    files[folder / std::filesystem::path(file.name).filename()] = text;
  }
  return files;
}

void create(const NewFiles& files) {
  std::error_code error;
  for (const auto& file : files) {
    if (std::filesystem::exists(std::filesystem::symlink_status(file.first, error)))
      throw InputError(fmt::format("'{}' exists, and init replaces nothing", file.first.string()));
  }
  for (const auto& file : files) {
    write_file(file.first, file.second);
    print_result(file.first.string() + "\n");
  }
}

}  // namespace

ExitStatus InitCommand::operator()() const {
  const bool is_kernel = lowercase(what) == "kernel";
  std::vector<std::string> words = arguments;
  if (!is_kernel && lowercase(what) != "scenario") words.insert(words.begin(), what);
  Scenario scenario;
  std::string path;
  for (const std::string& word : words) {
    const bool is_assignment = word.find('=') != std::string::npos;
    if (is_assignment ? is_kernel && !lowercase(word).starts_with("chip=") : !path.empty())
      throw InputError(
          fmt::format("init takes `scenario [FILE] [key=value ...]` or `kernel [FOLDER] [chip=CHIP]`, not '{}'", word));
    if (is_assignment) scenario.set(word);
    if (!is_assignment) path = word;
  }
  if (path.empty()) path = is_kernel ? "my_kernel" : kScenarioFileName;
  if (!is_kernel) path = scenario_file_named_by(path);
  // Paths in a scenario lead from its file.
  const std::map<std::string, std::string> given = scenario.values();
  for (const auto& entry : given) {
    if ((is_kernel || std::filesystem::path(path).has_parent_path()) && names_a_file(entry.first, entry.second))
      scenario.set(entry.first + "=" + std::filesystem::absolute(entry.second).string());
  }
  create(is_kernel ? kernel_files(path, scenario) : NewFiles{{path, scenario_text(scenario)}});
  print_aside("Next: " + shell_words({"attnsim", "run", path}));
  return kExitOk;
}

}  // namespace attnsim
