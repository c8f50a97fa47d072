#include "sim/validate/report.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "base/text/shell_words.h"
#include "base/text/text.h"
#include "sim/validate/median.h"
#include "sim/validate/regret.h"

namespace attnsim {
namespace {

constexpr std::size_t kRowsShown = 5;

/// In percent: the absolute error of each row that ran, and the regret of each group.
struct Part {
  std::vector<double> errors;
  std::vector<double> regrets;
  std::size_t failed = 0;

  void add(const Prediction& prediction) {
    if (const std::optional<double> error = prediction.error_pct()) errors.push_back(std::abs(*error));
    failed += prediction.failed() ? 1 : 0;
  }
  /// No figures are given if a row failed, since those of the other rows alone would flatter the model.
  bool has_figures() const { return !errors.empty() && failed == 0; }
};

struct Errors {
  Part all;
  Part fit;
  Part held_out;

  void add(const Validation& validation) {
    for (const Prediction& prediction : validation.predictions) {
      all.add(prediction);
      (prediction.measurement->held_out ? held_out : fit).add(prediction);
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
  const bool none = !part.has_figures();
  return {{"simulated", errors.size()},
          {"failed", part.failed},
          {"mean_error_pct", none ? Json() : Json(mean(errors))},
          {"median_error_pct", none ? Json() : Json(median(errors))},
          {"max_error_pct", none ? Json() : Json(std::ranges::max(errors))},
          {"regret_pct", none || part.regrets.empty() ? Json() : Json(mean(part.regrets))}};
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
               {"failed", prediction.failed()},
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
    if (!row.failed() || ++count > kRowsShown) continue;
    text +=
        fmt::format("    line {}: {}\n", row.measurement->line, printable(row.reason.substr(0, row.reason.find('\n'))));
  }
  if (count == 0) return "";
  return fmt::format("  {} of {} could not run, so the table has no mean error{}\n{}", count,
                     counted(std::ssize(rows), "row"), count > kRowsShown ? "; --json lists them all" : "", text);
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

std::string baselines_text(const std::vector<Prediction>& rows) {
  const auto count = std::ranges::count_if(rows, [](const Prediction& row) { return row.measurement->is_baseline; });
  return count == 0 ? ""
                    : fmt::format("  not scored: {} of other programs, timed for comparison\n", counted(count, "row"));
}

std::string figures_text(const Errors& errors) {
  if (!errors.all.has_figures()) return "";
  std::string text = fmt::format("  {:<10}{:>6}{:>9}{:>9}{:>9}{}\n", "error", "rows", "mean", "median", "worst",
                                 errors.all.regrets.empty() ? "" : "   regret");
  if (!errors.fit.errors.empty() && !errors.held_out.errors.empty()) text += part_text("all", errors.all);
  return text + part_text("fit", errors.fit) + part_text("held out", errors.held_out);
}

}  // namespace

std::string validation_text(const Validation& validation) {
  const Table& table = *validation.table;
  Errors errors;
  errors.add(validation);
  const std::vector<Prediction>& rows = validation.predictions;
  return fmt::format("{}: {} table, scored on {}\n", printable(table.path), table.kind->name, table.kind->measured) +
         failed_rows_text(rows) + figures_text(errors) + worst_rows_text(rows) + untimed_rows_text(rows) +
         baselines_text(rows);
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
