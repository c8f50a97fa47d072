#include "sim/sweep/row.h"

#include <algorithm>

#include "models/common/error.h"
#include "models/common/text.h"
#include "sim/csv/csv.h"
#include "sim/workers.h"

namespace attnsim {

SweepRow::SweepRow(const Sweep& sweep, std::size_t point, std::vector<std::string> results)
    : point_(point), results_(std::move(results)) {
  results_.resize(kResultColumns.size());
  if (results_.back() != sweep.earlier_id()) results_.back() = sweep.id();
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

bool SweepRow::deserves_retry(unsigned seconds) const {
  return time_limit_in(text("reason")).value_or(seconds) < seconds;
}

std::string header_line(const Sweep& sweep) {
  std::vector<std::string> names = sweep.keys();
  names.insert(names.end(), kResultColumns.begin(), kResultColumns.end());
  return csv_line(names);
}

}  // namespace attnsim
