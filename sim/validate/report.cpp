#include "sim/validate/report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "models/common/text.h"
#include "sim/validate/median.h"

namespace attnsim {
namespace {

constexpr std::size_t kRowsShown = 5;

/// Absolute errors in percent, of the rows that ran.
struct Errors {
  std::vector<double> all;
  std::vector<double> fit;
  std::vector<double> held_out;

  void add(const Validation& validation) {
    for (const Prediction& prediction : validation.predictions) {
      const std::optional<double> error = prediction.error_pct();
      if (!error) continue;
      all.push_back(std::abs(*error));
      (prediction.measurement->held_out ? held_out : fit).push_back(std::abs(*error));
    }
  }
};

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Json part_json(const std::vector<double>& errors) {
  const bool none = errors.empty();
  return {{"simulated", errors.size()},
          {"mean_error_pct", none ? Json() : Json(mean(errors))},
          {"median_error_pct", none ? Json() : Json(median(errors))},
          {"max_error_pct", none ? Json() : Json(std::ranges::max(errors))}};
}

Json errors_json(const Errors& errors) {
  Json json = part_json(errors.all);
  json["fit"] = part_json(errors.fit);
  json["held_out"] = part_json(errors.held_out);
  return json;
}

Json row_json(const Table& table, const Prediction& prediction) {
  const auto or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json json = {{"predicted", or_null(prediction.predicted)},
               {"measured", prediction.measurement->measured},
               {"args", prediction.arguments},
               {"error_pct", or_null(prediction.error_pct())},
               {"held_out", prediction.measurement->held_out},
               {"table", table.path},
               {"line", prediction.measurement->line}};
  if (!prediction.predicted) json["reason"] = prediction.reason;
  return json;
}

std::string part_text(std::string_view label, const std::vector<double>& errors) {
  if (errors.empty()) return "";
  return fmt::format("  {:<10}{:>6}{:>8.1f}%{:>8.1f}%{:>8.1f}%\n", label, errors.size(), mean(errors), median(errors),
                     std::ranges::max(errors));
}

std::string worst_rows_text(std::vector<Prediction> rows) {
  std::erase_if(rows, [](const Prediction& row) { return !row.predicted; });
  if (rows.empty()) return "";
  std::ranges::stable_sort(rows, std::greater(),
                           [](const Prediction& row) { return std::abs(row.error_pct().value_or(0)); });
  rows.resize(std::min(rows.size(), kRowsShown));
  std::string text = fmt::format("  worst rows\n  {:>6}{:>12}{:>12}{:>9}  attnsim run ...\n", "line", "measured",
                                 "predicted", "error");
  for (const Prediction& row : rows) {
    text += fmt::format("  {:>6}{:>12.1f}{:>12.1f}{:>+8.1f}%  {}\n", row.measurement->line, row.measurement->measured,
                        row.predicted.value_or(0), row.error_pct().value_or(0),
                        printable(fmt::to_string(fmt::join(row.arguments, " "))));
  }
  return text;
}

std::string failed_rows_text(const std::vector<Prediction>& rows) {
  std::string text;
  std::size_t count = 0;
  for (const Prediction& row : rows) {
    if (row.predicted || ++count > kRowsShown) continue;
    text +=
        fmt::format("    line {}: {}\n", row.measurement->line, printable(row.reason.substr(0, row.reason.find('\n'))));
  }
  if (count == 0) return "";
  return fmt::format("  {} could not run{}\n{}", counted(static_cast<std::int64_t>(count), "row"),
                     count > kRowsShown ? "; --json lists them all" : "", text);
}

}  // namespace

std::string validation_text(const Validation& validation) {
  const Table& table = *validation.table;
  Errors errors;
  errors.add(validation);
  std::string text =
      fmt::format("{}: {} table, scored on {}\n", printable(table.path), table.kind->name, table.kind->measured);
  if (!errors.all.empty())
    text += fmt::format("  {:<10}{:>6}{:>9}{:>9}{:>9}\n", "error", "rows", "mean", "median", "worst");
  if (!errors.fit.empty() && !errors.held_out.empty()) text += part_text("all", errors.all);
  text += part_text("fit", errors.fit) + part_text("held out", errors.held_out);
  return text + worst_rows_text(validation.predictions) + failed_rows_text(validation.predictions);
}

Json validation_json(const std::vector<Validation>& validations) {
  Json json = {{"rows", Json::array()}};
  Json tables = Json::array();
  Errors overall;
  for (const Validation& validation : validations) {
    const Table& table = *validation.table;
    for (const Prediction& prediction : validation.predictions) json["rows"].push_back(row_json(table, prediction));
    Errors errors;
    errors.add(validation);
    overall.add(validation);
    tables.push_back({{"table", table.path}, {"kind", table.kind->name}, {"scored_on", table.kind->measured}});
    tables.back().update(errors_json(errors));
  }
  json.update(errors_json(overall));
  json["tables"] = tables;
  return json;
}

}  // namespace attnsim
