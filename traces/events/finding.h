// A fault that a checker found in the simulated program.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/events/catalog.h"

namespace attnsim::trace {

enum class FindingKind : std::uint8_t {
  kDeadlock,
  kLivelock,
  kCbOverrun,
  kCbProtocol,
  kMissingBarrier,
  kRace,
  kMulticastCount,
  kMisaligned,
  kBadTransfer,
  kOutOfBounds,
  kUninitialized,
  kUnwrittenOutput,
  kNan,
  kComputeState,
  kMbarrier,
  kRefused,
  kAssert,
};

/// The snake_case name used in JSON and in the `silence` key.
std::string_view name_of(FindingKind kind);
std::optional<FindingKind> finding_kind_named(std::string_view name);

enum class Severity : std::uint8_t { kError, kNote };

/// The other party to a finding.
struct RelatedSite {
  Site site;
  std::string role;  ///< "brisc of core 0,0 reads them here"
};

struct Finding {
  FindingKind kind = FindingKind::kRace;
  Severity severity = Severity::kError;
  Cycle cycle = 0;
  Actor actor;
  Site site;
  std::vector<RelatedSite> related;
  std::string message;
  std::string cure;
  std::vector<std::string> cores;  ///< Every core on which it occurred.
  std::uint64_t count = 1;
};

}  // namespace attnsim::trace
