#include "sim/replay/dump_text.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text/text.h"

namespace attnsim {

std::string dump_text(const Json& dump) {
  constexpr std::size_t kBytesPerLine = 32;
  const std::uint64_t address = dump["address"];
  std::string text = fmt::format("\n{} at {:#x}\n", printable(dump["request"].get<std::string>()), address);
  for (const Json& row : dump.value("tile", Json::array())) {
    for (const Json& value : row) {
      if (value.is_number_integer()) {
        text += fmt::format(" {:>9}", value.get<std::int64_t>());
        continue;
      }
      text += value.is_number() ? fmt::format("{:>10.4g}", value.get<double>())
                                : fmt::format("{:>10}", value.is_null() ? "?" : value.get<std::string>());
    }
    text += '\n';
  }
  const std::string hex = dump.value("bytes", "");
  for (std::size_t byte = 0; 2 * byte < hex.size(); ++byte) {
    if (byte % kBytesPerLine == 0) text += fmt::format("  {:#08x} ", address + byte);
    text += " " + hex.substr(2 * byte, 2);
    if ((byte + 1) % kBytesPerLine == 0 || 2 * byte + 2 == hex.size()) text += '\n';
  }
  return text;
}

}  // namespace attnsim
