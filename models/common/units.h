// Conversion between the units that chip files are written in.
#pragma once

#include <string>
#include <string_view>

namespace attnsim {

/// The number `value`, given in `from`, as text in `to`. A unit that is not known here is a mere label, and changes
/// nothing. Throws an InputError that names `what` if the two measure different things.
std::string converted(const std::string& value, std::string_view from, std::string_view to, std::string_view what);

}  // namespace attnsim
