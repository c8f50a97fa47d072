#include "sim/replay/verifier.h"

#include <fmt/core.h>

namespace attnsim {

void Verifier::Prefix::record(const trace::Event& event) {
  using enum trace::EventKind;
  if (labels_ != nullptr && (event.kind == kFinding || event.kind == kSupplier)) return;
  if (count_++ >= limit_) return;
  if (labels_ == nullptr) return hash_.record(event);
  trace::Event lasting = event;
  lasting.site = trace::kNone;
  const bool has_label = event.kind == kWork || event.kind == kZoneBegin || event.kind == kMark;
  if (has_label && event.other != trace::kNone) {
    const auto [known, is_new] = label_hashes_.try_emplace(event.other);
    if (is_new) known->second = std::hash<std::string>()(labels_->label(event.other));
    lasting.other = known->second;
  }
  hash_.record(lasting);
}

std::uint64_t Verifier::most_chip_events(const trace::TraceReader& trace) {
  if (trace.complete()) return trace.event_count();
  Prefix counter(0, &trace);
  trace.play(counter);
  return counter.count();
}

Verifier::Verifier(const trace::TraceReader& trace, const trace::Catalog& catalog)
    : trace_(trace), all_(trace.event_count()), of_chip_(most_chip_events(trace), &catalog) {}

bool Verifier::matches(const Prefix& live, const trace::Catalog* labels, bool whole) const {
  if (whole && labels == nullptr) return live.count() == trace_.event_count() && live.value() == trace_.event_hash();
  Prefix recorded(live.count(), labels);
  trace_.play(recorded);
  return live.value() == recorded.value() && (!whole || live.count() == recorded.count());
}

std::optional<std::string> Verifier::verdict(bool stopped) const {
  const bool whole = trace_.complete() && !stopped;
  if (matches(all_, nullptr, whole)) {
    return fmt::format("verified: {} events equal the recorded ones (hash {:016x})",
                       std::min(all_.count(), trace_.event_count()), all_.value());
  }
  if (!matches(of_chip_, &trace_, whole)) return std::nullopt;
  const std::string recorded_hash =
      whole ? fmt::format(" (recorded hash {:016x})", trace_.event_hash().value_or(0)) : "";
  return fmt::format(
      "verified: the chip's events equal the recorded ones{}; the findings and source lines are made anew",
      recorded_hash);
}

}  // namespace attnsim
