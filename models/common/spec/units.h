// Conversion between the units that chip files are written in.
#pragma once

#include <string>
#include <string_view>

namespace attnsim {

/// The number `value`, given in the unit `from`, as text in the unit `to`. Throws an InputError unless the two are the
/// same, or are known units of one quantity.
std::string converted(const std::string& value, std::string_view from, std::string_view to);

}  // namespace attnsim
