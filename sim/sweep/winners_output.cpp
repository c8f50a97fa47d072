// A sweep's winners, for people and for scripts.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text/text.h"
#include "sim/sweep/winners.h"

namespace attnsim {
namespace {

using Json = nlohmann::ordered_json;

enum class PointPart : std::uint8_t { kShape, kChoices, kAll };

std::string keys_text(const Sweep& sweep, const SweepRow& row, PointPart part) {
  const std::vector<std::string> values = sweep.values(row.point());
  std::vector<std::string> words;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool belongs = part == PointPart::kAll || is_shape_key(sweep.keys()[i]) == (part == PointPart::kShape);
    if (belongs && !values[i].empty()) words.push_back(sweep.keys()[i] + "=" + values[i]);
  }
  return printable(fmt::to_string(fmt::join(words, " ")));
}

std::string point_line(const Sweep& sweep, std::string_view label, const SweepRow& row) {
  std::string line = fmt::format("  {:<7}{:>10.2f} us{:>8.1f} KiB  {:<8} {}", label, row.number("time_us").value_or(0),
                                 row.number("local_bytes").value_or(0) / 1024, row.text("bound"),
                                 keys_text(sweep, row, PointPart::kChoices));
  return line.erase(line.find_last_not_of(' ') + 1) + "\n";
}

std::string rerun_text(const SweepRow& best, const SweepRow& rerun) {
  if (!rerun.is_ok()) return "NOT CHECKED with values: " + rerun.text("reason");
  if (rerun.text("cycles") != best.text("cycles")) return "DIFFERS with values: " + rerun.text("cycles") + " cycles";
  const std::optional<double> error = rerun.number("rel_error");
  return error ? fmt::format("with values: right, {:.2g}% from the reference", 100 * *error)
               : "with values: no finding, and no reference to compare with";
}

/// How near the best a tie is, and why.
std::string tie_basis(const SweepRow& best) {
  const std::optional<double> error = best.number("model_error_pct");
  if (!error) return "just as fast; no measurement on silicon is like the best, so only equal times are ties";
  return fmt::format("within {:.1f}%, the model's measured error on this chip and kind of run", *error);
}

std::string shape_text(const Sweep& sweep, const ShapeWinners& shape) {
  const std::string name = keys_text(sweep, shape.best, PointPart::kShape);
  std::string text = "\n" + (name.empty() ? "" : name + "\n") + point_line(sweep, "best", shape.best);
  if (shape.rerun) text += fmt::format("  {:<7}  {}\n", "", rerun_text(shape.best, *shape.rerun));
  for (const SweepRow& tie : shape.ties) text += point_line(sweep, &tie == shape.ties.data() ? "ties" : "", tie);
  const std::string others =
      shape.ties.empty() ? "no other point" : "in all, " + counted(shape.tie_count, "other point");
  text += fmt::format("  {:<7}  {} {}\n", shape.ties.empty() ? "ties" : "", others, tie_basis(shape.best));
  if (shape.front.size() == 1) return text;
  for (const SweepRow& row : shape.front) text += point_line(sweep, &row == shape.front.data() ? "front" : "", row);
  return text;
}

Json rows_json(const Sweep& sweep, const std::vector<SweepRow>& rows) {
  Json array = Json::array();
  for (const SweepRow& row : rows) array.push_back(row_json(sweep, row));
  return array;
}

}  // namespace

std::string winners_text(const Sweep& sweep, const Winners& winners, const std::string& path) {
  std::vector<std::string> counts;
  std::string failures;
  for (const auto& [status, tally] : winners.statuses) {
    counts.insert(status == "ok" ? counts.begin() : counts.end(), fmt::format("{} {}", tally.count, status));
    if (status == "ok") continue;
    const std::string source = printable(sweep.source(tally.first.point()));
    failures += fmt::format("  first {}, {}{}: {}\n", status, keys_text(sweep, tally.first, PointPart::kAll),
                            source.empty() ? "" : " (" + source + ")", tally.first.text("reason"));
  }
  std::string text = fmt::format("{} in {}: {}\n{}", counted(sweep.size(), "point"), printable(path),
                                 fmt::join(counts, ", "), failures);
  for (const ShapeWinners& shape : winners.shapes) text += shape_text(sweep, shape);
  if (winners.left_out > 0)
    text += fmt::format("\n{} of further shapes are in the table only\n", counted(winners.left_out, "point"));
  return text;
}

Json row_json(const Sweep& sweep, const SweepRow& row) {
  Json json = {{"point", row.point()}, {"keys", Json::object()}};
  const std::vector<std::string> values = sweep.values(row.point());
  for (std::size_t i = 0; i < values.size(); ++i) json["keys"][sweep.keys()[i]] = values[i];
  for (const std::string_view column : kResultColumns) {
    const std::string& text = row.text(column);
    const bool is_text = column == "status" || column == "bound" || column == "reason";
    if (column != "sweep") json[column] = is_text ? Json(text) : Json::parse(row.number(column) ? text : "null");
  }
  json["command"] = sweep.command(row.point());
  return json;
}

Json winners_json(const Sweep& sweep, const Winners& winners) {
  Json json = {{"format", kSweepFormatVersion}, {"points", sweep.size()}, {"statuses", Json::object()}};
  for (const auto& [status, tally] : winners.statuses) json["statuses"][status] = tally.count;
  json["shapes"] = Json::array();
  for (const ShapeWinners& shape : winners.shapes) {
    json["shapes"].push_back({{"shape", keys_text(sweep, shape.best, PointPart::kShape)},
                              {"best", row_json(sweep, shape.best)},
                              {"with_values", shape.rerun ? row_json(sweep, *shape.rerun) : Json()},
                              {"tie_count", shape.tie_count},
                              {"tie_basis", tie_basis(shape.best)},
                              {"ties", rows_json(sweep, shape.ties)},
                              {"front", rows_json(sweep, shape.front)}});
  }
  json["left_out"] = winners.left_out;
  return json;
}

}  // namespace attnsim
