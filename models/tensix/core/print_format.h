// A format given to DPRINT, which waits for its values.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace attnsim::tensix {

struct PrintFormat {
  using Value = std::variant<std::string, char, std::int64_t, std::uint64_t, float>;

  std::string format;
  std::size_t expected = 0;
  std::vector<Value> values;

  /// The formatted line. If the values do not fit the format, it is the format itself with the reason.
  std::string text() const;
};

}  // namespace attnsim::tensix
