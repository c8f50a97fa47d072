#include "sim/result/accuracy.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "base/text/text.h"
#include "models/common/spec/embedded.h"
#include "sim/scenario/chips.h"

namespace attnsim {

std::span<const EmbeddedFile> embedded_accuracy();

namespace {

constexpr const char* kUnmeasured = "no measurement on silicon is like this run";

bool is_same_value(const std::string& one, const std::string& other) {
  return one == other || (parse_number(one) && parse_number(one) == parse_number(other));
}

/// The first field in which a chip differs from the built-in one. Its name does not count.
std::optional<std::string> first_difference(const ChipFile& chip, const std::string& builtin,
                                            const std::string& ignored) {
  Inputs inputs;
  const ChipFile measured = load_chip(builtin, inputs);
  for (const ChipField& field : measured.fields()) {
    if (field.name == "name" || field.name == ignored) continue;
    const ChipField* own = chip.find(field.name);
    if (own == nullptr || !is_same_value(own->value, field.value)) return field.name;
  }
  return std::nullopt;
}

std::string error_text(const MeasuredTable& table) {
  return fmt::format("{:.1f}% mean error against silicon on {} ({} from {}{})", table.mean_error_pct, table.name,
                     counted(table.rows, "row"), fmt::join(table.chips, " and "),
                     table.all_fitted ? ", all fitted" : "");
}

}  // namespace

Accuracy Accuracy::of(const std::string& table_name, const ChipFile& chip) {
  if (table_name.empty()) return {.text = kUnmeasured};
  const YAML::Node entry = YAML::Load(std::string(embedded_accuracy().front().bytes))[table_name];
  const MeasuredTable table = {.name = table_name,
                               .chips = entry["chips"].as<std::vector<std::string>>(),
                               .rows = entry["rows"].as<std::uint32_t>(),
                               .all_fitted = entry["all_fitted"].as<bool>(false),
                               .mean_error_pct = entry["mean_error_pct"].as<double>()};
  std::string reason = fmt::format("its kernel was timed only on {}", fmt::join(table.chips, " and "));
  for (const std::string& measured : table.chips) {
    const auto field = first_difference(chip, measured, entry["differs_by_card"].as<std::string>(""));
    if (!field) return {table, error_text(table)};
    if (chip.text("name") == measured) reason = fmt::format("its {} is not that of the measured {}", *field, measured);
  }
  return {.text = fmt::format("{}: {}", kUnmeasured, reason)};
}

}  // namespace attnsim
