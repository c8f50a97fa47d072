#include <fmt/core.h>

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "traces/export/common.h"
#include "traces/export/export.h"

namespace attnsim::trace {
namespace {

constexpr std::size_t kMaxIdentifierBytes = 100;

/// The format has no quoting, so only letters, digits and underscores are safe. `taken` keeps names distinct.
std::string identifier(std::string_view name, std::size_t number, std::set<std::string>& taken) {
  std::string result;
  for (const char c : name.substr(0, kMaxIdentifierBytes)) {
    const bool safe = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    result += safe ? c : '_';
  }
  if (result.empty() || result.front() <= '9') result.insert(result.begin(), '_');
  while (!taken.insert(result).second) result += fmt::format("_{}", number);
  return result;
}

/// The short name of a variable in the value changes. Letters only, so that none reads as a keyword or a time.
std::string code_of(std::size_t index) {
  std::string code;
  for (++index; index > 0; index = (index - 1) / 26) code += static_cast<char>('A' + (index - 1) % 26);
  return code;
}

struct Variable {
  std::string code;
  std::optional<std::int64_t> level;
};
using Variables = std::map<ObjectId, Variable>;

/// Variables are declared before the first change, which takes a pass of its own.
struct VariableFinder final : EventSink {
  void record(const Event& event) override {
    if (!shows_level(event) || variables.size() == kMaxExportedTracks) return;
    const auto [entry, is_new] = variables.try_emplace(event.object);
    if (is_new) entry->second.code = code_of(variables.size());
  }

  Variables variables;
};

class ValueChanges final : public EventSink {
 public:
  ValueChanges(const Catalog& catalog, Variables variables, Timescale timescale, std::ostream& out)
      : catalog_(catalog), variables_(std::move(variables)), timescale_(timescale), out_(out) {}

  void declare() {
    std::map<std::string, std::vector<ObjectId>> by_core;
    for (const auto& entry : variables_) by_core[catalog_.object(entry.first).core].push_back(entry.first);
    out_ << "$version attnsim $end\n$timescale 1ps $end\n$scope module chip $end\n";
    out_ << "$var integer 64 " << code_of(0) << " cycle $end\n";
    std::set<std::string> scopes;
    for (const auto& [core, objects] : by_core) {
      out_ << "$scope module " << identifier(core.empty() ? "shared" : "core " + core, scopes.size(), scopes)
           << " $end\n";
      std::set<std::string> names;
      for (const ObjectId id : objects) {
        const Object object = catalog_.object(id);
        if (object.kind == ObjectKind::kBuffer) {
          variables_[id].level = 0;
          buffers_[core].push_back(id);
        }
        out_ << "$var integer 64 " << variables_[id].code << ' ' << identifier(object.name, id, names) << " $end\n";
      }
      out_ << "$upscope $end\n";
    }
    out_ << "$upscope $end\n$enddefinitions $end\n#0\n$dumpvars\nb0 " << code_of(0) << '\n';
    for (const auto& [id, variable] : variables_) out_ << (variable.level ? "b0 " : "bx ") << variable.code << '\n';
    out_ << "$end\n";
  }

  void record(const Event& event) override {
    if (shows_level(event)) set(event.object, event.value, event.cycle);
    const std::optional<std::string> core = core_emptied_by(event, catalog_);
    const auto emptied = core ? buffers_.find(*core) : buffers_.end();
    if (emptied == buffers_.end()) return;
    for (const ObjectId id : emptied->second) set(id, 0, event.cycle);
  }

  void advance_to(Cycle cycle) {
    const std::uint64_t time = timescale_.ticks(cycle);
    if (time <= time_) return;
    time_ = time;
    out_ << fmt::format("#{}\n", time);
    write(cycle, code_of(0));
  }

 private:
  void set(ObjectId id, std::int64_t level, Cycle cycle) {
    const auto found = variables_.find(id);
    if (found == variables_.end() || found->second.level == level) return;
    found->second.level = level;
    advance_to(cycle);
    write(level, found->second.code);
  }

  void write(std::uint64_t bits, const std::string& code) { out_ << fmt::format("b{:b} {}\n", bits, code); }

  const Catalog& catalog_;
  Variables variables_;
  std::map<std::string, std::vector<ObjectId>> buffers_;  ///< By core.
  Timescale timescale_;
  std::ostream& out_;
  std::uint64_t time_ = 0;
};

}  // namespace

void export_vcd(const TraceReader& trace, std::ostream& out, double clock_mhz) {
  const Timescale picoseconds(clock_mhz, 1e6);
  VariableFinder finder;
  trace.play(finder);
  ValueChanges changes(trace, std::move(finder.variables), picoseconds, out);
  changes.declare();
  trace.play(changes);
  changes.advance_to(trace.last_cycle());
  flush_export(out);
}

}  // namespace attnsim::trace
