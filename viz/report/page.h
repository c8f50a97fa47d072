// The HTML report: one file with its style, scripts, chart library and data inside. viz/page has the scripts.
#pragma once

#include <ostream>
#include <string_view>

namespace attnsim::viz {

void write_page(std::ostream& out, std::string_view kind, std::string_view json);

}  // namespace attnsim::viz
