#pragma once

#include <string>
#include <string_view>

namespace attnsim {

/// A sweep tells warnings from a kernel's prints by this.
inline constexpr std::string_view kWarningPrefix = "attnsim: warning: ";

inline std::string warning_line(const std::string& text) { return std::string(kWarningPrefix) + text; }

}  // namespace attnsim
