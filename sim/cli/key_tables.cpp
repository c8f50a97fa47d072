#include "sim/cli/key_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "sim/scenario/keys.h"

namespace attnsim {
namespace {

constexpr std::string_view kPageStart = R"(# Keys

<!-- Written by scripts/keys-page from the keys' declarations. Edit those, and not this page. -->

Every key of a [scenario](running.md#scenarios), by kernel. `attnsim list keys KERNEL` prints one kernel's. A range may be
narrower on a given chip or beside other keys; the error then gives it.

| Role | The key says |
|---|---|
| shape | Which problem is solved, and on which chip. A [sweep](sweeps.md#the-summary) names a winner for each shape |
| storage | How the data is stored or rounded |
| tuning | How the kernel goes about the problem |
| code | Which code of your own runs |
| option | Anything else |
)";
constexpr std::string_view kTableHead = "| Key | Values | Default | Role | Meaning |\n|---|---|---|---|---|\n";

std::string range_text(const KeyType& type) {
  return type.high >= INT32_MAX ? fmt::format("{} or more", type.low) : fmt::format("{} to {}", type.low, type.high);
}

/// What the key takes, with each choice between `quote`s. Empty for free text.
std::string values_text(const KeyType& type, std::string_view quote) {
  using enum KeyType::Kind;
  switch (type.kind) {
    case kFlag: return fmt::format("{0}true{0}, {0}false{0}", quote);
    case kInteger: return range_text(type);
    case kIntegers: return range_text(type) + ", or a list";
    case kNumber: return "any number, " + range_text(type);
    case kChoice: return fmt::format("{0}{1}{0}", quote, fmt::join(type.choices, fmt::format("{0}, {0}", quote)));
    case kList: return "a list";
    case kPath: return "a path";
    case kNameOrPath: return "a name or a path";
    case kText: break;
  }
  return "";
}

std::string markdown_row(const Key& key) {
  constexpr auto kRoles = std::to_array<std::string_view>({"shape", "storage", "tuning", "code", "option"});
  return fmt::format("| `{}` | {} | {} | {} | {} |\n", key.name, values_text(key.type, "`"),
                     key.fallback.empty() ? "" : fmt::format("`{}`", key.fallback),
                     kRoles.at(static_cast<std::size_t>(key.role)),
                     boost::replace_all_copy(std::string(key.help), "|", "\\|"));
}

/// The keys that three kernels or more declare alike. Where one name is declared in several ways, the commonest counts.
std::vector<Key> shared_keys() {
  std::map<std::string, int> uses;
  for (const Key& key : all_keys()) ++uses[markdown_row(key)];
  std::vector<Key> shared;
  for (const Key& key : all_keys()) {
    const Key* rival = find_key(shared, key.name);
    if (uses[markdown_row(key)] > (rival != nullptr ? uses[markdown_row(*rival)] : 2)) shared = joined({shared, {key}});
  }
  std::ranges::stable_sort(shared, {}, &Key::role);
  return shared;
}

std::string markdown_table(const std::vector<Key>& keys) {
  std::string rows;
  for (const Key& key : keys) rows += markdown_row(key);
  return rows.empty() ? "" : fmt::format("\n{}{}", kTableHead, rows);
}

std::string kernel_section(const Kernel& kernel, const std::vector<Key>& shared) {
  std::vector<Key> own;
  std::vector<std::string_view> shared_names;
  for (const Key& key : kernel.keys) {
    const Key* common = find_key(shared, key.name);
    if (common != nullptr && markdown_row(*common) == markdown_row(key)) {
      shared_names.push_back(key.name);
    } else {
      own.push_back(key);
    }
  }
  std::string text =
      fmt::format("\n## {} on {}\n\n{}.{}\n", kernel.name, kernel.family() == ChipFamily::kGpu ? "a GPU" : "Tensix",
                  kernel.summary, kernel.is_default ? " It is the default." : "");
  if (!shared_names.empty())
    text += fmt::format("\n[Shared keys](#shared-keys): `{}`.\n", fmt::join(shared_names, "`, `"));
  return text + markdown_table(own);
}

}  // namespace

std::vector<Key> keys_of_a_run(const Kernel& kernel) {
  return with_default(joined({general_keys(), kernel.keys}), "kernel", kernel.name);
}

std::string described(const Key& key) {
  const bool is_bounded = !key.type.choices.empty() || (key.type.high > 0 && key.type.high < INT32_MAX);
  return is_bounded ? fmt::format("{} ({})", key.help, values_text(key.type, "")) : std::string(key.help);
}

std::string keys_table(const Kernel& kernel) {
  std::string text = fmt::format("{:<23}{:<17}{}\n", "key", "default", "meaning");
  for (const Key& key : keys_of_a_run(kernel))
    text += fmt::format("{:<23}{:<17}{}\n", key.name, key.fallback, described(key));
  return text;
}

std::string keys_page() {
  const std::vector<Key> shared = shared_keys();
  std::string page =
      fmt::format("{}\n## Every run\n{}\n## Shared keys\n\nEach kernel below names those that it takes.\n{}",
                  kPageStart, markdown_table(general_keys()), markdown_table(shared));
  for (const Kernel& kernel : all_kernels()) page += kernel_section(kernel, shared);
  return page;
}

}  // namespace attnsim
