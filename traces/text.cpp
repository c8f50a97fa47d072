#include "traces/text.h"

#include <fmt/core.h>

#include <array>
#include <initializer_list>

namespace attnsim::trace {
namespace {

/// The length of the printable character that `text` starts with, or 0.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  if (lead < 0xc0 || lead > 0xf4) return 0;
  const std::size_t length = 2 + (lead >= 0xe0) + (lead >= 0xf0);
  if (text.size() < length) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6U | (byte & 0x3f);
  }
  // Anything lower is an overlong form or, with two bytes, a C1 control code.
  constexpr std::array<std::uint32_t, 5> kLowestCode = {0, 0, 0xa0, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  return code >= kLowestCode[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

template <typename Enum>
std::string_view pick(Enum value, std::initializer_list<std::string_view> names) {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names.begin()[index] : "unknown";
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else {
      result += text.front() == '\t' || text.front() == '\n' || text.front() == '\r' ? " " : "\xef\xbf\xbd";
    }
    text.remove_prefix(length > 0 ? length : 1);
  }
  return result;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string describe(const Actor& actor) {
  if (actor.kind == ActorKind::kHost) return "the host";
  return actor.core.empty() ? actor.name : fmt::format("{} on core {}", actor.name, actor.core);
}

std::string describe(const Object& object) {
  return object.kind == ObjectKind::kBuffer ? fmt::format("buffer '{}'", object.name) : object.name;
}

std::string_view name_of(EventKind kind) {
  return pick(kind, {"start", "finish", "wait_begin", "wait_end", "push", "pop", "transfer_begin", "transfer_end",
                     "signal", "work", "zone_begin", "zone_end", "mark", "finding", "stuck", "supplier"});
}

std::string_view name_of(WaitKind kind) {
  return pick(
      kind, {"data", "space", "barrier", "word_equals", "word_at_least", "word_changes", "resource", "phase", "bytes"});
}

std::string_view name_of(TransferKind kind) { return pick(kind, {"read", "write", "multicast", "atomic"}); }

std::string_view name_of(SignalKind kind) { return pick(kind, {"set", "add"}); }

std::string_view name_of(Lapse lapse) {
  return pick(lapse, {"unknown", "keeps_pages", "lacks_step", "lacks_signal", "is_silent"});
}

}  // namespace attnsim::trace
