#include "sim/cli/commands/completion.h"

#include <filesystem>

#include "base/embedded.h"
#include "base/text/text.h"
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

Words values_of_key(const std::string& name) {
  const Key* key = find_key(all_keys(), name);
  return key != nullptr && key->type.names != nullptr ? key->type.names() : Words{};
}

bool is_scenario_file(const std::string& word) {
  std::error_code error;
  return std::filesystem::is_regular_file(scenario_file_named_by(word), error);
}

/// Those of the kernel and the chip that the line has chosen so far.
Words assignments(const Words& before, const std::string& word) {
  Words offered;
  if (const std::size_t equals = word.find('='); equals != std::string::npos) {
    for (const std::string& value : values_of_key(word.substr(0, equals)))
      offered.push_back(word.substr(0, word.find_last_of("=,") + 1) + value);
    return offered;
  }
  // A line that is still being typed may be wrong in any way.
  guarded([&] {
    Words choices;
    std::copy_if(before.begin() + 2, before.end(), std::back_inserter(choices), [](const std::string& earlier) {
      return earlier.starts_with("chip=") || earlier.starts_with("kernel=") || is_scenario_file(earlier);
    });
    const Scenario scenario = Scenario::from_arguments(choices);
    for (const Key& key : joined({general_keys(), kernel_of(scenario).keys}))
      offered.push_back(std::string(key.name) + "=");
    if (!word.starts_with("chip.")) return "";
    Inputs inputs;
    const ChipFile chip = chip_of(scenario.values(), inputs);
    for (const ChipField& field : chip.fields()) offered.push_back("chip." + field.name + "=");
    return "";
  });
  return offered;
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
  if (name == "list") return values_of_key(last == "keys" ? "kernel" : last.substr(0, last == "chips" ? 4 : 0));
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
