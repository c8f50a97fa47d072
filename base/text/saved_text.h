// A text file as editors, spreadsheets and chat windows leave it.
#pragma once

#include <string>
#include <string_view>

namespace attnsim {

/// The text as UTF-8 with LF line ends, each line keeping its number. The input may be UTF-16, and may have a byte
/// order mark, any line ends, no-break spaces, and a Markdown fence around the whole.
std::string plain_text(std::string_view bytes);

}  // namespace attnsim
