// Conversion between the units that chip files are written in.
#pragma once

#include <string>
#include <string_view>

namespace attnsim {

struct Conversion {
  std::string value;
  std::string obstacle;  ///< Why the one known unit cannot be converted to the other; else empty.
};

/// The number `value`, given in `from`, as text in `to`. With an obstacle, a mere label or no number, `value` itself.
Conversion convert(const std::string& value, std::string_view from, std::string_view to);

}  // namespace attnsim
