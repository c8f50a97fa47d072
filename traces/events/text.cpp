#include "traces/events/text.h"

#include <fmt/core.h>

#include <initializer_list>

namespace attnsim::trace {
namespace {

template <typename Enum>
std::string_view pick(Enum value, std::initializer_list<std::string_view> names) {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names.begin()[index] : "unknown";
}

}  // namespace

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
