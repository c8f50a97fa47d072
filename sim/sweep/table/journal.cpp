#include "sim/sweep/table/journal.h"

#include <fstream>

#include "base/text/text.h"

namespace attnsim {

Journal::Journal(const std::string& path) : file_(path) {
  const std::string cut_short = file_.read([](std::string_view /*line*/) {});
  file_.truncate(file_.size() - cut_short.size());
}

void Journal::add(const SweepRow& row) const { file_.append(std::to_string(row.point()) + "," + row.line()); }

void Journal::for_each_line(const std::string& path, const std::function<void(std::size_t, std::string_view)>& take) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t comma = line.find(',');
    if (const auto point = parse_integer(line.substr(0, comma))) take(*point, line.substr(comma + 1));
  }
}

std::map<std::size_t, SweepRow> Journal::rows_in(const std::string& path, const Sweep& sweep, std::size_t first) {
  std::map<std::size_t, SweepRow> rows;
  for_each_line(path, [&](std::size_t point, std::string_view line) {
    if (point < first) return;
    if (std::optional<SweepRow> row = SweepRow::parse(sweep, point, line))
      rows.insert_or_assign(point, std::move(*row));
  });
  return rows;
}

}  // namespace attnsim
