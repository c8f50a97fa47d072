#include "models/tensix/core/print_format.h"

#include <fmt/args.h>
#include <fmt/format.h>

#include <cctype>

#include "base/text/text.h"

namespace attnsim::tensix {
namespace {

/// Whether a field has a width of four digits, or takes it from a value. Such a field could ask for gigabytes.
bool has_unbounded_field(std::string_view format) {
  bool in_field = false;
  int digits = 0;
  for (std::size_t at = 0; at < format.size(); ++at) {
    if (!in_field && format.substr(at).starts_with("{{")) {
      ++at;
      continue;
    }
    digits = in_field && std::isdigit(static_cast<unsigned char>(format[at])) != 0 ? digits + 1 : 0;
    if (digits > 3 || (in_field && format[at] == '{')) return true;
    in_field = format[at] == '{' || (in_field && format[at] != '}');
  }
  return false;
}

}  // namespace

std::string PrintFormat::text() const {
  const auto refusal = [&](std::string_view reason) {
    return fmt::format("{} (cannot be formatted: {})\n", trimmed(format), reason);
  };
  if (has_unbounded_field(format)) return refusal("a width or precision must be a number below 1000");
  fmt::dynamic_format_arg_store<fmt::format_context> store;
  for (const Value& value : values) std::visit([&](const auto& held) { store.push_back(held); }, value);
  try {
    return fmt::vformat(format, store);
  } catch (const fmt::format_error& error) {
    return refusal(error.what());
  }
}

}  // namespace attnsim::tensix
