#include <fmt/format.h>

#include <iterator>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "traces/events/text.h"
#include "traces/export/common.h"
#include "traces/export/export.h"
#include "traces/file/encoding/format.h"

namespace attnsim::trace {
namespace {

constexpr std::size_t kMaxCachedNames = 1 << 14;

std::string member(std::string_view key, const std::string& text) {
  if (text.empty()) return "";
  return fmt::format(",\"{}\":{}", key,
                     nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::string_view detail_of(const Event& event) {
  switch (event.kind) {
    case EventKind::kWaitBegin:
    case EventKind::kStuck: return name_of(static_cast<WaitKind>(event.detail));
    case EventKind::kTransferBegin: return name_of(static_cast<TransferKind>(event.detail));
    case EventKind::kSupplier: return event.detail != 0 ? name_of(static_cast<Lapse>(event.detail)) : "";
    case EventKind::kSignal: return name_of(static_cast<SignalKind>(event.detail));
    default: return "";
  }
}

class JsonLines final : public EventSink {
 public:
  JsonLines(const Catalog& catalog, std::ostream& out) : catalog_(catalog), out_(out) {}

  void record(const Event& event) override {
    line_.clear();
    const auto end = std::back_inserter(line_);
    fmt::format_to(end, R"({{"cycle":{},"kind":"{}")", event.cycle, name_of(event.kind));
    if (const auto detail = detail_of(event); !detail.empty()) fmt::format_to(end, R"(,"detail":"{}")", detail);
    add_names(Table::kActors, event.actor, false);
    add_names(Table::kSites, event.site, false);
    add_names(Table::kObjects, event.object, false);
    if (const auto table = table_of_other(event.kind)) add_names(*table, event.other, true);
    fmt::format_to(end, ",\"amount\":{},\"value\":{}}}\n", event.amount, event.value);
    out_ << line_;
  }

 private:
  void add_names(Table table, std::uint32_t id, bool is_other) {
    if (id == kNone) return;
    if (cache_.size() == kMaxCachedNames) cache_.clear();
    const auto [entry, is_new] = cache_.try_emplace((2 * static_cast<std::uint64_t>(table) + is_other) << 32U | id);
    if (is_new) entry->second = members(table, id, is_other);
    line_ += entry->second;
  }

  std::string members(Table table, std::uint32_t id, bool is_other) const {
    switch (table) {
      case Table::kActors: {
        const Actor actor = catalog_.actor(id);
        return member(is_other ? "supplier_core" : "core", actor.core) +
               member(is_other ? "supplier" : "actor", actor.name);
      }
      case Table::kObjects: {
        const Object object = catalog_.object(id);
        return member(is_other ? "target_core" : "object_core", object.core) +
               member(is_other ? "target" : "object", object.name);
      }
      case Table::kSites: return member("source", catalog_.site(id).source);
      case Table::kLabels: return member("label", catalog_.label(id));
    }
    return "";
  }

  const Catalog& catalog_;
  std::ostream& out_;
  std::unordered_map<std::uint64_t, std::string> cache_;
  std::string line_;
};

}  // namespace

void export_jsonl(const TraceReader& trace, std::ostream& out) {
  JsonLines lines(trace, out);
  trace.play(lines);
  flush_export(out);
}

}  // namespace attnsim::trace
