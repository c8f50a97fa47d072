#include "sim/cli/commands/completion.h"

#include <filesystem>

#include "base/embedded.h"
#include "base/text/text.h"
#include "sim/cli/key_tables.h"
#include "sim/jobs/outcome.h"
#include "sim/scenario/chips.h"
#include "sim/scenario/keys.h"

namespace attnsim {

std::span<const EmbeddedFile> embedded_completion();

namespace {

using Words = std::vector<std::string>;

template <typename Range, typename Name>
Words names_in(const Range& items, Name name) {
  Words names;
  for (const auto& item : items) names.emplace_back(std::invoke(name, item));
  return names;
}

bool is_scenario_file(const std::string& word) {
  std::error_code error;
  return std::filesystem::is_regular_file(scenario_file_named_by(word), error);
}

/// The values that a key of this type is known to take.
Words values_of(const KeyType& type) {
  if (type.kind == KeyType::Kind::kFlag) return {"true", "false"};
  return type.names != nullptr ? type.names() : type.choices;
}

/// The keys, or the values of the key in `word`, for the kernel and the chip that the line has chosen so far.
Words assignments(const Words& before, const std::string& word) {
  std::vector<Key> declared = general_keys();
  Words offered;
  // A line that is still being typed may be wrong in any way.
  attempted([&] {
    Words choices;
    std::copy_if(before.begin() + 2, before.end(), std::back_inserter(choices), [](const std::string& earlier) {
      return earlier.starts_with("chip=") || earlier.starts_with("kernel=") || is_scenario_file(earlier);
    });
    const Scenario scenario = Scenario::from_arguments(choices);
    declared = keys_of_a_run(kernel_of(scenario));
    if (!word.starts_with("chip.")) return;
    Inputs inputs;
    const ChipFile chip = chip_of(scenario.values(), inputs);
    for (const ChipField& field : chip.fields()) offered.push_back("chip." + field.name + "=");
  });
  const std::size_t equals = word.find('=');
  if (equals == std::string::npos) {
    for (const Key& key : declared) {
      if (!key.name.ends_with(".NAME")) offered.push_back(std::string(key.name) + "=");
    }
    return offered;
  }
  // The key may be that of a kernel which the line has yet to name.
  const Key* key = find_key(declared, word.substr(0, equals));
  if (key == nullptr) key = find_key(all_keys(), word.substr(0, equals));
  Words values = key != nullptr ? values_of(key->type) : Words{};
  for (std::string& value : values) value.insert(0, word.substr(0, word.find_last_of("=,") + 1));
  return values;
}

Words candidates(const Syntax& syntax, const Words& before, const std::string& word) {
  const auto first = [](const auto& entry) { return entry.first; };
  if (before.size() == 1) return word.starts_with('-') ? Words{"--help", "--version"} : names_in(syntax, first);
  const auto command = syntax.find(before[1]);
  if (command == syntax.end()) return {};
  const std::string& name = command->first;
  const std::string& last = before.back();
  if (last == "--vary") return assignments(before, word);
  if (command->second.contains(last) && command->second.at(last)) return {};
  if (word.starts_with('-')) return names_in(command->second, first);
  if (last == "list") return {"chips", "kernels", "models", "keys", "api"};
  if (name == "list" && last == "keys") return all_kernel_names();
  if (name == "list" && last == "chips") return builtin_chip_names();
  if (last == "init") return {"scenario", "kernel"};
  if (last == "completion") return {"bash", "zsh"};
  const bool takes_keys = name == "run" || name == "sweep" || name == "init" || (name == "replay" && before.size() > 2);
  return takes_keys ? assignments(before, word) : Words{};
}

}  // namespace

std::string completion_script(const std::string& shell) {
  return (shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "") +
         std::string(embedded_completion().front().bytes);
}

std::string completions(const Syntax& syntax, const std::string& line) {
  Words before = split(line, " ");
  std::string word;
  if (before.size() > 1 && !line.ends_with(' ')) {
    word = before.back().substr(before.back().find_first_of("'\"") == 0 ? 1 : 0);
    before.pop_back();
  }
  std::string text;
  for (const std::string& candidate : before.empty() ? Words{} : candidates(syntax, before, word)) {
    if (candidate.starts_with(word)) text += candidate + "\n";
  }
  return text;
}

}  // namespace attnsim
