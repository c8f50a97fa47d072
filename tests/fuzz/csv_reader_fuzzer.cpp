// Any bytes as a table, and as the values of --vary. A line that is written must read back as itself.
#include <cstdlib>

#include "base/error.h"
#include "sim/scenario/sheet.h"
#include "sim/sweep/points/axis.h"

namespace attnsim {
namespace {

void read_as_sheet(const std::string& bytes) {
  const Sheet sheet = find_sheet(bytes, [](std::string_view cell) { return cell.size() > 2; });
  for (const CsvRecord& record : sheet.records) {
    std::vector<std::string> cells = {"first"};
    for (std::size_t i = 0; i < record.cells.size(); ++i)
      cells.push_back(sheet.key_value(sheet.columns.at(i), record.cells[i]));
    const std::string line = csv_line(cells);
    const std::vector<CsvRecord> again = parse_csv(line, ',');
    if (again.size() != 1 || again.front().cells.size() != cells.size() || csv_line(again.front().cells) != line)
      std::abort();
  }
}

void read_as_axis(const std::string& bytes) {
  const Axis axis("key=" + bytes);
  if (axis[axis.size() - 1].size() > bytes.size() + 32) std::abort();
}

}  // namespace
}  // namespace attnsim

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto read : {attnsim::read_as_sheet, attnsim::read_as_axis}) {
    try {
      read(std::string(data, data + size));
    } catch (const attnsim::InputError&) {
      continue;
    }
  }
  return 0;
}
