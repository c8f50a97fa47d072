#include "models/common/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "models/common/text.h"

namespace attnsim {
namespace {

enum class Quantity : std::uint8_t { kFrequency, kTime, kCycles, kSize, kBandwidth };

struct KnownUnit {
  std::string_view spellings;
  Quantity quantity;
  double scale;
};

const KnownUnit* unit_named(std::string_view name) {
  using enum Quantity;
  // Memories are sold in powers of 1024 under either name; bandwidths are not. A link's width is a size.
  static constexpr std::array<KnownUnit, 22> kUnits = {{{"hz", kFrequency, 1},
                                                        {"khz", kFrequency, 1e3},
                                                        {"mhz", kFrequency, 1e6},
                                                        {"ghz", kFrequency, 1e9},
                                                        {"ps", kTime, 1e-3},
                                                        {"ns", kTime, 1},
                                                        {"us µs μs", kTime, 1e3},
                                                        {"ms", kTime, 1e6},
                                                        {"cycle cycles", kCycles, 1},
                                                        {"b byte bytes b/cycle bytes/cycle", kSize, 1},
                                                        {"bit bits bit/cycle bits/cycle", kSize, 0.125},
                                                        {"kb kib", kSize, 0x1p10},
                                                        {"mb mib", kSize, 0x1p20},
                                                        {"gb gib", kSize, 0x1p30},
                                                        {"mb/s", kBandwidth, 1e6},
                                                        {"gb/s", kBandwidth, 1e9},
                                                        {"gib/s", kBandwidth, 0x1p30},
                                                        {"gbit/s", kBandwidth, 1.25e8},
                                                        {"tb/s", kBandwidth, 1e12},
                                                        {"tib/s", kBandwidth, 0x1p40},
                                                        {"mib/s", kBandwidth, 0x1p20},
                                                        {"tb tib", kSize, 0x1p40}}};
  const std::string wanted = lowercase(trimmed(name));
  const auto* found = std::ranges::find_if(
      kUnits, [&](const KnownUnit& unit) { return std::ranges::count(split(unit.spellings, " "), wanted) != 0; });
  return found == kUnits.end() ? nullptr : found;
}

/// For a rate such as "TB / sec" or "TBps", its usual spelling.
std::string with_per_second(std::string_view unit) {
  std::string name(unit);
  std::erase(name, ' ');
  for (const std::string_view ending : {"/s", "/sec", "/second", "persecond", "ps"}) {
    if (lowercase(name).ends_with(ending)) return name.substr(0, name.size() - ending.size()) + "/s";
  }
  return name;
}

}  // namespace

Conversion convert(const std::string& value, std::string_view from, std::string_view to) {
  if (from == to) return {value};
  if (from == "Mb/s" || from == "Gb/s" || from == "Tb/s") return {value, fmt::format("{} may be bits or bytes", from)};
  const KnownUnit* given = unit_named(from);
  const KnownUnit* wanted = unit_named(to);
  if (const std::string usual = with_per_second(from); given == nullptr && usual != to && unit_named(usual) != nullptr)
    return {value, fmt::format("{} is not converted; write {}", from, usual)};
  if (given == nullptr || wanted == nullptr || given == wanted) return {value};
  if (given->quantity != wanted->quantity) return {value, fmt::format("{} measures another quantity", from)};
  const std::optional<double> number = parse_number(value);
  return {number ? fmt::format("{:.14g}", *number * given->scale / wanted->scale) : value};
}

}  // namespace attnsim
