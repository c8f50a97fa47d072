// Conversion between the units that chip files are written in.
#pragma once

#include <string>
#include <string_view>

namespace attnsim {

/// Why one known unit cannot be converted to another; empty if it can, or if either is a mere label.
std::string obstacle_to_conversion(std::string_view from, std::string_view to);

/// The number `value`, given in `from`, as text in `to`. With an obstacle, a mere label or no number, `value` itself.
std::string converted(const std::string& value, std::string_view from, std::string_view to);

}  // namespace attnsim
