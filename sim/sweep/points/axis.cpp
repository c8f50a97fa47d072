#include "sim/sweep/points/axis.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text/text.h"

namespace attnsim {
namespace {

std::vector<std::string> items_of(std::string_view list) {
  std::vector<std::string> items(1);
  int depth = 0;
  char quote = 0;
  for (const char letter : list) {
    if (letter == quote || (quote == 0 && (letter == '"' || letter == '\''))) {
      quote = quote == 0 ? letter : '\0';
      if (depth == 0) continue;
    } else if (quote == 0) {
      depth += static_cast<int>(letter == '[' || letter == '{' || letter == '(');
      depth -= static_cast<int>(letter == ']' || letter == '}' || letter == ')');
      if (letter == ',' && depth == 0) {
        items.emplace_back();
        continue;
      }
    }
    items.back() += letter;
  }
  if (depth != 0 || quote != 0) throw InputError("a bracket or quote is not closed");
  return items;
}

/// Keys ignore case, but for the user's own names inside a program.
std::string canonical_key(std::string_view key) {
  const std::string lower = lowercase(trimmed(key));
  return lower.starts_with("program.") ? std::string(trimmed(key)) : lower;
}

}  // namespace

Axis::Axis(const std::string& argument) : key_(canonical_key(argument.substr(0, argument.find('=')))) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos || key_.empty() || trimmed(argument.substr(equals + 1)).empty())
    throw InputError(fmt::format("--vary takes key=a,b,c or a range such as key=16..1024*2, not '{}'", argument));
  try {
    for (const std::string& item : items_of(argument.substr(equals + 1))) add(std::string(trimmed(item)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("--vary {}: {}", key_, error.what()));
  }
}

void Axis::add(const std::string& item) {
  if (item.size() == 3 && item.starts_with('0') && item.find_first_not_of("0123456789") == std::string::npos)
    throw InputError(fmt::format("'{}' looks like a group of digits, but commas separate values", item));
  const std::size_t dots = item.find("..");
  const std::optional<double> first = dots == std::string::npos ? std::nullopt : parse_number(item.substr(0, dots));
  if (!first) {
    stretches_.push_back({item, size_++});
    return;
  }
  const std::size_t sign = std::min(item.find_first_of("*+", dots), item.size());
  const bool multiplies = sign < item.size() && item[sign] == '*';
  const std::optional<double> last = parse_number(item.substr(dots + 2, sign - dots - 2));
  const std::optional<double> step = sign < item.size() ? parse_number(item.substr(sign + 1)) : 1;
  if (!last || !step)
    throw InputError(fmt::format("'{}' is not FIRST..LAST, FIRST..LAST+STEP or FIRST..LAST*FACTOR", item));
  if (*last < *first) throw InputError(fmt::format("'{}' ends before it starts", item));
  if (multiplies ? *step <= 1 || *first <= 0 : *step <= 0)
    throw InputError(fmt::format("'{}' never reaches its end", item));

  constexpr double kRounding = 1e-9;
  const double steps = multiplies ? std::log(*last / *first) / std::log(*step) : (*last - *first) / *step;
  if (!(steps + static_cast<double>(size_) < kMostSweepPoints))
    throw InputError(fmt::format("'{}' is past the limit of {} points", item, kMostSweepPoints));
  stretches_.push_back({"", size_, *first, *step, multiplies});
  size_ += static_cast<std::size_t>(steps + kRounding) + 1;
}

std::string Axis::operator[](std::size_t index) const {
  const Stretch& stretch = *std::prev(std::ranges::upper_bound(stretches_, index, {}, &Stretch::start));
  if (stretch.step == 0) return stretch.text;
  const auto steps = static_cast<double>(index - stretch.start);
  return fmt::format("{:.14g}", stretch.multiplies ? stretch.first * std::pow(stretch.step, steps)
                                                   : stretch.first + stretch.step * steps);
}

std::vector<std::string> Axis::listed() const {
  std::vector<std::string> values;
  for (const Stretch& stretch : stretches_) {
    if (stretch.step == 0) values.push_back(stretch.text);
  }
  return values;
}

}  // namespace attnsim
