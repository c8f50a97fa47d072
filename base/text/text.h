// Reading values as people type them, and showing text safely.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace attnsim {

std::string_view trimmed(std::string_view text);
std::string lowercase(std::string_view text);
std::string_view without_bom(std::string_view text);

/// Whether the path ends so, in any letter case. `extension` is in lower case, with its dot.
bool has_extension(std::string_view path, std::string_view extension);
bool is_yaml_path(std::string_view path);

/// The trimmed, non-empty pieces between any of `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators);
/// One line of the text, counting from 1, and trimmed. Empty if the text is shorter.
std::string_view line_of(std::string_view text, std::uint32_t line);

/// Reads decimal or 0x hexadecimal, with an optional sign, `_` between digits, and k or m for 2^10 or 2^20.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_number(std::string_view text);
std::optional<bool> parse_flag(std::string_view text);

/// Throws an InputError about `what` unless `text` is an integer from `low` to `high`.
std::int64_t integer_within(std::string_view text, std::int64_t low, std::int64_t high, std::string_view what);
/// The place of `text` among `choices`, in any letter case. Throws an InputError about `what` if it is none of them.
std::size_t index_among(std::string_view text, const std::vector<std::string>& choices, std::string_view what);

/// The fewest letters to insert, delete or replace that turn `from` into `to`.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// "; did you mean 'x'?" for the candidate nearest to `typed`, or nothing if none is near.
std::string suggestion(std::string_view typed, const std::vector<std::string>& candidates);

/// One line of valid UTF-8: tabs and line ends become spaces, other control codes and stray bytes become U+FFFD.
std::string printable(std::string_view text);

/// The count with its noun: "1 page", "2 pages".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace attnsim
