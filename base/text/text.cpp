#include "base/text/text.h"

#include <fmt/format.h>
#include <utf8/unchecked.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/error.h"

namespace attnsim {
namespace {

bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n'; }

}  // namespace

std::string_view trimmed(std::string_view text) { return boost::trim_copy_if(text, is_blank); }

std::string lowercase(std::string_view text) { return boost::to_lower_copy(std::string(text), std::locale::classic()); }

std::string_view without_bom(std::string_view text) { return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text; }

bool has_extension(std::string_view path, std::string_view extension) { return lowercase(path).ends_with(extension); }

bool is_yaml_path(std::string_view path) { return has_extension(path, ".yaml") || has_extension(path, ".yml"); }

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> pieces;
  boost::split(pieces, text, [&](char letter) { return separators.find(letter) != std::string_view::npos; });
  for (std::string& piece : pieces) boost::trim_if(piece, is_blank);
  std::erase(pieces, "");
  return pieces;
}

std::string_view line_of(std::string_view text, std::uint32_t line) {
  for (; line > 1 && !text.empty(); --line) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return trimmed(text.substr(0, text.find('\n')));
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::string cleaned = lowercase(trimmed(text));
  std::erase(cleaned, '_');
  std::string_view digits = cleaned;
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  const bool hexadecimal = digits.starts_with("0x");
  if (hexadecimal) digits.remove_prefix(2);
  std::uint64_t magnitude = 0;
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), end, magnitude, hexadecimal ? 16 : 10);
  if (parsed.ec != std::errc{}) return std::nullopt;
  const std::string_view suffix(parsed.ptr, end - parsed.ptr);
  std::uint64_t scale = 1;
  if (suffix == "k") {
    scale = 1U << 10;
  } else if (suffix == "m") {
    scale = 1U << 20;
  } else if (!suffix.empty() && suffix != ".0") {
    return std::nullopt;
  }
  if (magnitude > std::numeric_limits<std::int64_t>::max() / scale) return std::nullopt;
  const auto value = static_cast<std::int64_t>(magnitude * scale);
  return negative ? -value : value;
}

std::optional<double> parse_number(std::string_view text) {
  if (const auto integer = parse_integer(text)) return static_cast<double>(*integer);
  text = trimmed(text);
  double value = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
  if (parsed.ec != std::errc{} || parsed.ptr != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<bool> parse_flag(std::string_view text) {
  const std::string word = lowercase(trimmed(text));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  return std::nullopt;
}

std::int64_t integer_within(std::string_view text, std::int64_t low, std::int64_t high, std::string_view what) {
  const auto value = parse_integer(text);
  if (!value || *value < low || *value > high) {
    throw InputError(what, fmt::format("{} must be a whole number from {} to {}, not '{}'", what, low, high, text));
  }
  return *value;
}

std::size_t index_among(std::string_view text, const std::vector<std::string>& choices, std::string_view what) {
  const auto found = std::ranges::find(choices, lowercase(text), lowercase);
  if (found != choices.end()) return found - choices.begin();
  throw InputError(what, fmt::format("{} must be one of {}, not '{}'", what, fmt::join(choices, ", "), text));
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& candidates) {
  const std::string lower = lowercase(typed.substr(0, 200));
  std::pair<std::size_t, std::size_t> nearest = {2 + lower.size() / 3, 0};
  std::string text;
  for (const std::string& candidate : candidates) {
    const std::size_t edits = edit_distance(lower, lowercase(candidate));
    // A name with one extra word, as `batch_size` has over `batch`, counts as near as a typing slip.
    const bool is_part =
        candidate.size() > 3 && (lower.starts_with(candidate + "_") || lower.ends_with("_" + candidate));
    const std::pair distance = {is_part ? std::min<std::size_t>(edits, 3) : edits, edits};
    if (distance >= nearest) continue;
    nearest = distance;
    text = fmt::format("; did you mean '{}'?", candidate);
  }
  return text;
}

std::string printable(std::string_view text) {
  std::string valid;
  utf8::unchecked::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
  std::string result;
  for (auto next = valid.begin(); next != valid.end();) {
    std::uint32_t code = utf8::unchecked::next(next);
    if (code == '\t' || code == '\n' || code == '\r') code = ' ';
    const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    utf8::unchecked::append(is_control ? 0xfffd : code, std::back_inserter(result));
  }
  return result;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace attnsim
