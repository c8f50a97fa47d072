#include "sim/replay/moment.h"

#include <fmt/core.h>

#include <map>

#include "base/error.h"
#include "base/text/text.h"

namespace attnsim {
namespace {

using trace::EventKind;

/// Removes and returns what follows the last `mark`.
std::string take_suffix(std::string& text, char mark) {
  const std::size_t at = text.rfind(mark);
  if (at == std::string::npos) return "";
  std::string suffix = text.substr(at + 1);
  text.erase(at);
  return suffix;
}

/// "semaphore 0" is also called "0", and "mbarrier 'full[1]'" also "full[1]" and "full".
bool is_called(std::string name, const std::string& wanted) {
  if (name == wanted || name == "semaphore " + wanted) return true;
  if (const std::vector<std::string> pieces = split(name, "'"); pieces.size() == 2) name = pieces.back();
  return name == wanted || name.starts_with(wanted + "[") || name.starts_with(wanted + " (slot ");
}

class MomentFinder final : public trace::EventSink {
 public:
  MomentFinder(std::string moment, const trace::Catalog& catalog) : catalog_(catalog) {
    const std::map<std::string, EventKind> kinds = {{"push", EventKind::kPush},      {"pop", EventKind::kPop},
                                                    {"signal", EventKind::kSignal},  {"wait", EventKind::kWaitBegin},
                                                    {"zone", EventKind::kZoneBegin}, {"finding", EventKind::kFinding}};
    const std::string nth = take_suffix(moment, '#');
    core_ = take_suffix(moment, '@');
    const std::size_t colon = std::min(moment.find(':'), moment.size());
    name_ = moment.substr(std::min(colon + 1, moment.size()));
    const auto kind = kinds.find(lowercase(moment.substr(0, colon)));
    if (kind == kinds.end()) {
      throw InputError(
          "--until takes a cycle, or KIND[:NAME][@x,y][#N] with the kind push, pop, signal, wait, zone or finding");
    }
    kind_ = kind->second;
    if (kind_ == EventKind::kFinding) wanted_ = 1;
    if (!nth.empty()) wanted_ = integer_within(nth, 1, INT64_MAX, "the N of --until");
  }

  void record(const trace::Event& event) override {
    if (event.kind != kind_ || matches_ == wanted_ || !has_name(event)) return;
    if (!core_.empty() && core_of(event) != core_) return;
    ++matches_;
    cycle_ = kind_ == EventKind::kFinding ? trace::cycle_of_finding(event) : event.cycle;
  }

  Cycle cycle(const std::string& moment) const {
    if (matches_ > 0 && (wanted_ == kLast || matches_ == wanted_)) return cycle_;
    throw InputError(fmt::format("--until {}: the run has {} such events", moment, matches_));
  }

 private:
  static constexpr std::uint64_t kLast = UINT64_MAX;

  bool is_labelled() const { return kind_ == EventKind::kZoneBegin || kind_ == EventKind::kFinding; }
  std::string core_of(const trace::Event& event) const {
    if (is_labelled() ? event.actor == trace::kNone : event.object == trace::kNone) return "";
    return is_labelled() ? catalog_.actor(event.actor).core : catalog_.object(event.object).core;
  }

  bool has_name(const trace::Event& event) const {
    if (name_.empty()) return true;
    if (kind_ == EventKind::kFinding) return catalog_.label(event.other).starts_with(name_ + ":");
    if (is_labelled()) return catalog_.label(event.other) == name_;
    return event.object != trace::kNone && is_called(catalog_.object(event.object).name, name_);
  }

  const trace::Catalog& catalog_;
  EventKind kind_;
  std::string name_;
  std::string core_;
  std::uint64_t wanted_ = kLast;
  std::uint64_t matches_ = 0;
  Cycle cycle_ = 0;
};

}  // namespace

Cycle cycle_of_moment(const std::string& moment, const trace::Catalog& catalog,
                      const std::function<void(trace::EventSink&)>& play) {
  MomentFinder finder(moment, catalog);
  play(finder);
  return finder.cycle(moment);
}

}  // namespace attnsim
