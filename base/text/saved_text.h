// A text file as editors, spreadsheets and chat windows leave it.
#pragma once

#include <string>
#include <string_view>

namespace attnsim {

/// UTF-8 with LF, on the same line numbers. It takes UTF-16 and a byte order mark, any line ends, no-break spaces, and
/// a Markdown fence around the whole.
std::string plain_text(std::string_view bytes);

}  // namespace attnsim
