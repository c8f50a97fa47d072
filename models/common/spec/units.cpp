#include "models/common/spec/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <vector>

#include "base/error.h"
#include "base/text/text.h"

namespace attnsim {
namespace {

struct Unit {
  std::string_view name;
  double scale;
};

/// The units of the quantity that `unit` measures; `unit` alone if it is a count such as "banks".
std::vector<Unit> units_like(std::string_view unit) {
  // Memories are sold in powers of 1024 under either name; bandwidths are not. A link's width is a size.
  static const std::vector<std::vector<Unit>> quantities = {
      {{"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}},
      {{"ps", 1e-3}, {"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3}, {"ms", 1e6}},
      {{"cycle", 1}, {"cycles", 1}},
      {{"B", 1},
       {"byte", 1},
       {"bytes", 1},
       {"B/cycle", 1},
       {"bytes/cycle", 1},
       {"bit", 0.125},
       {"bits", 0.125},
       {"bit/cycle", 0.125},
       {"bits/cycle", 0.125},
       {"KB", 0x1p10},
       {"KiB", 0x1p10},
       {"MB", 0x1p20},
       {"MiB", 0x1p20},
       {"GB", 0x1p30},
       {"GiB", 0x1p30},
       {"TB", 0x1p40},
       {"TiB", 0x1p40}},
      {{"MB/s", 1e6},
       {"GB/s", 1e9},
       {"TB/s", 1e12},
       {"MiB/s", 0x1p20},
       {"GiB/s", 0x1p30},
       {"TiB/s", 0x1p40},
       {"Gbit/s", 1.25e8}}};
  for (const std::vector<Unit>& units : quantities) {
    if (std::ranges::count(units, unit, &Unit::name) != 0) return units;
  }
  return {{unit, 1}};
}

}  // namespace

std::string converted(const std::string& value, std::string_view from, std::string_view to) {
  if (from == to) return value;
  if (to.empty()) throw InputError(fmt::format("this field has no unit, so it cannot be in '{}'", from));
  // Letter case is free, except where it is what tells bits from bytes.
  if (std::regex_match(std::string(from), std::regex("([KMGT]i?)?b(/.*)?")))
    throw InputError(fmt::format("the unit '{}' may be bits or bytes; write B or bit", from));
  const std::vector<Unit> units = units_like(to);
  const auto given = std::ranges::find(units, lowercase(from), [](const Unit& unit) { return lowercase(unit.name); });
  if (given == units.end()) {
    std::vector<std::string_view> names(units.size());
    std::ranges::transform(units, names.begin(), &Unit::name);
    throw InputError(fmt::format("the unit '{}' is not one of this field's: {}", from, fmt::join(names, ", ")));
  }
  const double factor = given->scale / std::ranges::find(units, to, &Unit::name)->scale;
  // A value that is not a number is passed on, to be refused where the field is read.
  const std::optional<double> number = parse_number(value);
  return number && factor != 1 ? fmt::format("{:.14g}", *number * factor) : value;
}

}  // namespace attnsim
