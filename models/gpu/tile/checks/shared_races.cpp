#include "models/gpu/tile/checks/shared_races.h"

#include <fmt/core.h>

#include <optional>

#include "models/gpu/tile/cta.h"

namespace attnsim::gpu {
namespace {

std::string_view verb_of(Touch touch) {
  constexpr std::array<std::string_view, 5> kVerbs = {"loads from", "starts a wgmma that reads", "stores to",
                                                      "starts a cp.async into", "starts a TMA copy into"};
  return kVerbs.at(static_cast<std::size_t>(touch));
}

std::string_view cure_for(Touch earlier) {
  switch (earlier) {
    case Touch::kProduct:
      return "call wait_wgmma before releasing the stage, and wait for the release before refilling";
    case Touch::kCpAsync: return "wait for the copy (wait_copies, or arrive_after_copies), and tell the other groups";
    case Touch::kTma: return "wait for the copy's mbarrier, with parity (use / stages) % 2";
    default: return "put a barrier between the two";
  }
}

bool overlap(const Shared& a, const Shared& b) {
  return a.first_row < b.first_row + b.rows && b.first_row < a.first_row + a.rows &&
         a.first_byte < b.first_byte + b.bytes && b.first_byte < a.first_byte + a.bytes;
}

bool encloses(const Shared& outer, const Shared& inner) {
  return outer.first_row <= inner.first_row && inner.first_row + inner.rows <= outer.first_row + outer.rows &&
         outer.first_byte <= inner.first_byte && inner.first_byte + inner.bytes <= outer.first_byte + outer.bytes;
}

}  // namespace

void SharedRaces::check(const SharedAccess& access, const Knowledge& known) {
  std::vector<SharedAccess>& accesses = accesses_[cta_.shared.stage_of(access.where)];
  std::optional<SharedAccess> conflict;
  std::erase_if(accesses, [&](const SharedAccess& earlier) {
    if (!overlap(earlier.where, access.where)) return false;
    if (!conflict && (is_write(earlier.touch) || is_write(access.touch)) && !known.covers(earlier.over))
      conflict = earlier;
    const bool outdated =
        is_write(access.touch) || (!is_write(earlier.touch) && earlier.over.strand == access.over.strand);
    return outdated && encloses(access.where, earlier.where);
  });
  accesses.push_back(access);
  if (conflict && cta_.world.options.check_ordering) report(access, *conflict);
}

void SharedRaces::report(const SharedAccess& access, const SharedAccess& earlier) {
  const Touch how = access.touch;
  // A wait that passes on an old phase lets the read come before the copy is issued, or before it lands.
  const SharedAccess& copy = is_write(how) ? access : earlier;
  const SharedAccess& reader = is_write(how) ? earlier : access;
  const PhaseBarrier* mbarrier = cta_.barrier_of_strand(copy.over.strand);
  const bool wrong_phase = mbarrier != nullptr && !is_write(reader.touch) &&
                           mbarrier->last_wait().actor == reader.origin.actor &&
                           (!is_write(how) || mbarrier->last_wait_was_repeat());
  const bool unawaited = earlier.touch == Touch::kCpAsync || earlier.touch == Touch::kTma;
  const FindingKind kind = unawaited && !is_write(how) ? FindingKind::kMissingBarrier : FindingKind::kRace;
  cta_.world.raise(wrong_phase ? FindingKind::kMbarrier : kind, access.origin, [&] {
    Diagnosis diagnosis = {
        .message = fmt::format("{} {}, but nothing orders this after the end of an earlier {}", verb_of(how),
                               cta_.shared.name_of(access.where), is_write(earlier.touch) ? "write" : "read"),
        .cure = std::string(cure_for(earlier.touch)),
        .related = {cta_.world.related(earlier.origin, fmt::format("{} it", verb_of(earlier.touch)))},
        .consequence = true};
    if (wrong_phase) {
      diagnosis.message =
          fmt::format("{} {}, which is filled in phase {} of {}, but the reader's wait skips that phase", verb_of(how),
                      cta_.shared.name_of(access.where), copy.over.count - 1, mbarrier->name());
      diagnosis.cure = cure_for(Touch::kTma);
      diagnosis.related.push_back(cta_.world.related(mbarrier->last_wait(), "waits"));
    }
    return diagnosis;
  });
}

const SharedAccess* SharedRaces::last_write(Shared where) const {
  const SharedAccess* last = nullptr;
  for (const SharedAccess& access : accesses_[cta_.shared.stage_of(where)]) {
    if (is_write(access.touch) && overlap(access.where, where)) last = &access;
  }
  return last;
}

}  // namespace attnsim::gpu
