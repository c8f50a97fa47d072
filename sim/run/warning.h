#pragma once

#include <string>

namespace attnsim {

/// A warning as the user sees it.
inline std::string warning_line(const std::string& text) { return "attnsim: warning: " + text; }

}  // namespace attnsim
