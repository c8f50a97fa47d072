#include "sim/sweep/table/row.h"

#include <algorithm>

#include "base/error.h"
#include "base/text/csv.h"
#include "base/text/text.h"

namespace attnsim {

SweepRow::SweepRow(const Sweep& sweep, std::size_t point, std::vector<std::string> results)
    : point_(point), results_(std::move(results)) {
  results_.resize(kResultColumns.size());
  results_.back() = sweep.id();
  line_ = csv_line(sweep.values(point)) + "," + csv_line(results_);
}

std::optional<SweepRow> SweepRow::parse(const Sweep& sweep, std::size_t point, std::string_view line) try {
  if (point >= sweep.size()) return std::nullopt;
  const std::vector<CsvRecord> records = parse_csv(line, ',');
  if (records.size() != 1 || records.front().cells.size() < kResultColumns.size()) return std::nullopt;
  const std::vector<std::string>& cells = records.front().cells;
  SweepRow row(sweep, point, {cells.end() - kResultColumns.size(), cells.end()});
  if (row.line() != line) return std::nullopt;
  return row;
} catch (const InputError&) {
  return std::nullopt;
}

const std::string& SweepRow::text(std::string_view column) const {
  return results_.at(std::ranges::find(kResultColumns, column) - kResultColumns.begin());
}

std::optional<double> SweepRow::number(std::string_view column) const { return parse_number(text(column)); }

SweepRow SweepRow::with(const Sweep& sweep, std::string_view column, std::string text) const {
  std::vector<std::string> results = results_;
  results.at(std::ranges::find(kResultColumns, column) - kResultColumns.begin()) = std::move(text);
  return {sweep, point_, std::move(results)};
}

bool SweepRow::deserves_retry(unsigned seconds) const {
  return text("status") == "crashed" || number("time_limit_s").value_or(seconds) < seconds;
}

std::optional<std::string> other_fingerprint(const Sweep& sweep, std::string_view line) {
  const std::string_view cell = line.substr(line.rfind(',') + 1);
  const bool is_whole = cell.size() == sweep.id().size() && cell.starts_with("v1-") &&
                        cell.find_first_not_of("0123456789abcdef", 3) == std::string_view::npos;
  return is_whole && cell != sweep.id() ? std::optional<std::string>(cell) : std::nullopt;
}

std::string header_line(const Sweep& sweep) {
  std::vector<std::string> names = sweep.keys();
  names.insert(names.end(), kResultColumns.begin(), kResultColumns.end());
  return csv_line(names);
}

}  // namespace attnsim
