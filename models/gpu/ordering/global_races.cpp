#include "models/gpu/ordering/global_races.h"

#include <fmt/core.h>

#include <algorithm>

#include "models/gpu/world.h"

namespace attnsim::gpu {
namespace {

std::string_view verb_of(const GlobalAccess& access) {
  constexpr std::array<std::string_view, 4> kVerbs = {"reads", "waits on", "adds to", "writes"};
  return access.is_copy ? "starts a copy from" : kVerbs.at(static_cast<std::size_t>(access.use));
}

std::string cure_for(const GlobalAccess& blamed, const GlobalAccess& other) {
  if (blamed.cta.launch != other.cta.launch) return "call wait_for_previous_launch first";
  const std::string order = blamed.cta == other.cta
                                ? "put a barrier between the two"
                                : "atomic_add after the one, and wait_for_counter for that addition before the other";
  return other.is_copy ? "wait for the copy to land; then " + order : order;
}

}  // namespace

void GlobalRaces::check(const Rows& rows, const GlobalAccess& access, const Knowledge& known) {
  const Buffer& buffer = world_.program.buffers[rows.first.buffer];
  if (!world_.options.check_ordering || (buffer.content && !world_.program.checks_races_in_inputs)) return;
  const std::optional<GlobalConflict> conflict = logs_[rows.first.buffer].record(rows, access, known);
  if (!conflict) return;
  found_ = true;
  // Between launches it is the later one that lacks a wait, whichever access came first.
  const bool earlier_is_at_fault = conflict->earlier.cta.launch > access.cta.launch;
  const GlobalAccess& blamed = earlier_is_at_fault ? conflict->earlier : access;
  const GlobalAccess& other = earlier_is_at_fault ? access : conflict->earlier;
  world_.raise(FindingKind::kRace, blamed.origin, [&] {
    const auto name_of = [&](CtaId cta) {
      return fmt::format("CTA {} of launch '{}'", cta.index, world_.program.launches[cta.launch].name);
    };
    return Diagnosis{.message = fmt::format("{} {} offset {} of '{}', which {} {}, and nothing orders the two",
                                            name_of(blamed.cta), verb_of(blamed), conflict->offset, buffer.name,
                                            blamed.cta == other.cta ? "it also" : name_of(other.cta), verb_of(other)),
                     .cure = cure_for(blamed, other),
                     .related = {world_.related(other.origin, fmt::format("{} it", verb_of(other)))}};
  });
}

std::vector<trace::Finding> GlobalRaces::with_races_first(std::vector<trace::Finding> findings) const {
  const auto is_error = [](const trace::Finding& finding) { return finding.severity == trace::Severity::kError; };
  const auto is_race = [&](const auto& finding) { return is_error(finding) && finding.kind == FindingKind::kRace; };
  if (!found_ || std::ranges::none_of(findings, is_race)) return findings;
  for (trace::Finding& finding : findings) {
    if (finding.kind == FindingKind::kNan || finding.kind == FindingKind::kUninitialized)
      finding.severity = trace::Severity::kNote;
  }
  std::stable_partition(findings.begin(), findings.end(), is_error);
  return findings;
}

}  // namespace attnsim::gpu
