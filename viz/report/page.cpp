#include "viz/report/page.h"

#include "base/embedded.h"

namespace attnsim {

std::span<const EmbeddedFile> embedded_page();
std::span<const EmbeddedFile> embedded_chart_library();

namespace viz {
namespace {

/// Writes the JSON with each `<` escaped, so that nothing in the data can end its <script> element.
void write_data(std::ostream& out, std::string_view json) {
  for (std::size_t at = 0; (at = json.find('<')) != std::string_view::npos; json.remove_prefix(at + 1))
    out << json.substr(0, at) << "\\u003c";
  out << json;
}

}  // namespace

void write_page(std::ostream& out, std::string_view kind, std::string_view json) {
  out << R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>attnsim</title>
)";
  out << "<style>\n" << find_embedded(embedded_page(), "style.css").value_or("") << "</style>\n";
  out << "<body>\n<noscript>This report needs JavaScript.</noscript>\n";
  out << R"(<script id="data" type="application/json">)";
  write_data(out, json);
  out << "</script>\n<script>\n" << embedded_chart_library().front().bytes << "\n</script>\n<script>\n";
  for (const EmbeddedFile& file : embedded_page()) {
    if (file.name.ends_with(".js")) out << file.bytes;
  }
  out << "showPage('" << kind << "');\n</script>\n</body>\n</html>\n";
}

}  // namespace viz
}  // namespace attnsim
