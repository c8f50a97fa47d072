#include "sim/validate/report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "models/common/text.h"
#include "sim/shell_words.h"
#include "sim/validate/median.h"
#include "sim/validate/regret.h"

namespace attnsim {
namespace {

constexpr std::size_t kRowsShown = 5;

/// In percent: the absolute error of each row that ran, and the regret of each group.
struct Part {
  std::vector<double> errors;
  std::vector<double> regrets;
};

struct Errors {
  Part all;
  Part fit;
  Part held_out;

  void add(const Validation& validation) {
    for (const Prediction& prediction : validation.predictions) {
      const std::optional<double> error = prediction.error_pct();
      if (!error) continue;
      all.errors.push_back(std::abs(*error));
      (prediction.measurement->held_out ? held_out : fit).errors.push_back(std::abs(*error));
    }
    for (const Regret& regret : regrets_of(*validation.table->kind, validation.predictions)) {
      all.regrets.push_back(regret.percent);
      (regret.held_out ? held_out : fit).regrets.push_back(regret.percent);
    }
  }
};

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Json part_json(const Part& part) {
  const std::vector<double>& errors = part.errors;
  const bool none = errors.empty();
  return {{"simulated", errors.size()},
          {"mean_error_pct", none ? Json() : Json(mean(errors))},
          {"median_error_pct", none ? Json() : Json(median(errors))},
          {"max_error_pct", none ? Json() : Json(std::ranges::max(errors))},
          {"regret_pct", part.regrets.empty() ? Json() : Json(mean(part.regrets))}};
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
               {"measured", prediction.measurement->is_timed() ? Json(prediction.measurement->measured) : Json()},
               {"args", prediction.arguments},
               {"error_pct", or_null(prediction.error_pct())},
               {"held_out", prediction.measurement->held_out},
               {"table", table.path},
               {"line", prediction.measurement->line}};
  if (!prediction.measurement->group.empty()) json["group"] = prediction.measurement->group;
  if (!prediction.predicted) json["reason"] = prediction.reason;
  return json;
}

std::string part_text(std::string_view label, const Part& part) {
  const std::vector<double>& errors = part.errors;
  if (errors.empty()) return "";
  return fmt::format("  {:<10}{:>6}{:>8.1f}%{:>8.1f}%{:>8.1f}%{}\n", label, errors.size(), mean(errors), median(errors),
                     std::ranges::max(errors),
                     part.regrets.empty() ? "" : fmt::format("{:>8.1f}%", mean(part.regrets)));
}

std::string worst_rows_text(std::vector<Prediction> rows) {
  std::erase_if(rows, [](const Prediction& row) { return !row.error_pct(); });
  if (rows.empty()) return "";
  std::ranges::stable_sort(rows, std::greater(),
                           [](const Prediction& row) { return std::abs(row.error_pct().value_or(0)); });
  rows.resize(std::min(rows.size(), kRowsShown));
  std::string text = fmt::format("  worst rows\n  {:>6}{:>12}{:>12}{:>9}  attnsim run ...\n", "line", "measured",
                                 "predicted", "error");
  for (const Prediction& row : rows) {
    text += fmt::format("  {:>6}{:>12.1f}{:>12.1f}{:>+8.1f}%  {}\n", row.measurement->line, row.measurement->measured,
                        row.predicted.value_or(0), row.error_pct().value_or(0), printable(shell_words(row.arguments)));
  }
  return text;
}

std::string failed_rows_text(const std::vector<Prediction>& rows) {
  std::string text;
  std::size_t count = 0;
  for (const Prediction& row : rows) {
    if (row.predicted || !row.measurement->is_timed() || ++count > kRowsShown) continue;
    text +=
        fmt::format("    line {}: {}\n", row.measurement->line, printable(row.reason.substr(0, row.reason.find('\n'))));
  }
  if (count == 0) return "";
  return fmt::format("  {} could not run{}\n{}", counted(static_cast<std::int64_t>(count), "row"),
                     count > kRowsShown ? "; --json lists them all" : "", text);
}

std::string untimed_rows_text(const std::vector<Prediction>& rows) {
  std::int64_t untimed = 0;
  std::int64_t refused = 0;
  for (const Prediction& row : rows) {
    untimed += row.measurement->is_timed() ? 0 : 1;
    refused += row.measurement->is_timed() || row.predicted ? 0 : 1;
  }
  return untimed == 0
             ? ""
             : fmt::format("  of {} that silicon could not run, {} refused\n", counted(untimed, "row"), refused);
}

}  // namespace

std::string validation_text(const Validation& validation) {
  const Table& table = *validation.table;
  Errors errors;
  errors.add(validation);
  std::string text =
      fmt::format("{}: {} table, scored on {}\n", printable(table.path), table.kind->name, table.kind->measured);
  if (!errors.all.errors.empty())
    text += fmt::format("  {:<10}{:>6}{:>9}{:>9}{:>9}{}\n", "error", "rows", "mean", "median", "worst",
                        errors.all.regrets.empty() ? "" : "   regret");
  if (!errors.fit.errors.empty() && !errors.held_out.errors.empty()) text += part_text("all", errors.all);
  text += part_text("fit", errors.fit) + part_text("held out", errors.held_out);
  return text + worst_rows_text(validation.predictions) + failed_rows_text(validation.predictions) +
         untimed_rows_text(validation.predictions);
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
