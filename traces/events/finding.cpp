#include "traces/events/finding.h"

#include <algorithm>
#include <array>

namespace attnsim::trace {
namespace {

constexpr std::array<std::string_view, 17> kKindNames = {
    "deadlock",   "livelock",     "cb_overrun",    "cb_protocol",   "missing_barrier",  "race", "multicast_count",
    "misaligned", "bad_transfer", "out_of_bounds", "uninitialized", "unwritten_output", "nan",  "compute_state",
    "mbarrier",   "refused",      "assert"};

}  // namespace

std::string_view name_of(FindingKind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

std::optional<FindingKind> finding_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kKindNames, name);
  if (found == kKindNames.end()) return std::nullopt;
  return static_cast<FindingKind>(found - kKindNames.begin());
}

}  // namespace attnsim::trace
