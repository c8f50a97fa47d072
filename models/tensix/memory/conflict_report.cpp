#include "models/tensix/memory/conflict_report.h"

#include <fmt/core.h>

#include "models/tensix/memory/lanes.h"

namespace attnsim::tensix {
namespace {

Origin origin_of(const Access& access) { return {access.stamp.agent, access.site}; }

std::string_view verb_of(const Access& access) {
  switch (access.kind) {
    case AccessKind::kRead: return "reads";
    case AccessKind::kWrite: return "writes";
    case AccessKind::kAtomic: return "increments";
    default: return "waits for an exact value of";
  }
}

std::string subject_at(const ChipMemory& memory, std::uint64_t address) {
  const Region* region = memory.region_below(address);
  return region != nullptr ? region->title() : "";
}

/// A remark for the finding, if the issuer has passed a barrier of the right kind that covers only other transfers;
/// else empty.
std::string remark_on_other_barriers(const World& world, const Stamp& transfer) {
  if (transfer.barrier == kNoLane) return "";
  const auto [noc, tag, kind] = parts_of_tagged_lane(transfer.tagged_barrier);
  const auto has_passed = [&](Lane lane) { return world.completions.has_witness(transfer.agent, lane); };
  for (std::uint32_t any = 0; any < kTags; ++any) {
    if (has_passed(tagged_lane(noc, kind, any)))
      return fmt::format(". A _with_trid barrier will do if it has this transfer's id, {}, and its NoC, {}", tag, noc);
  }
  bool uses_other_noc = has_passed(barrier_lane(1 - noc, kind));
  for (std::uint32_t any = 0; any < kTags; ++any) uses_other_noc |= has_passed(tagged_lane(1 - noc, kind, any));
  return uses_other_noc ? fmt::format(". It is on NoC {}, which a barrier on NoC {} does not cover", noc, 1 - noc) : "";
}

void report_missing_barrier(World& world, const ChipMemory& memory, const Conflict& conflict, const Access& later) {
  const Access& transfer = conflict.earlier;
  world.raise(FindingKind::kMissingBarrier, origin_of(transfer), [&] {
    const bool is_source = transfer.kind == AccessKind::kRead;
    const bool repeats = !is_source && later.kind == AccessKind::kWrite && later.site == transfer.site;
    return Diagnosis{
        .message = fmt::format("this transfer {} {} in {}, and nothing awaits it before {} {} those bytes",
                               verb_of(transfer), memory.describe(conflict.address), memory.name(),
                               world.names.describe(later.stamp.agent), verb_of(later)),
        .cure = fmt::format("{}await it with {} before {}{}",
                            repeats ? "this line writes the same bytes twice: advance its destination; or " : "",
                            barrier_call(transfer.stamp.barrier),
                            is_source ? "the pop, signal or store that lets the bytes be reused"
                                      : "the push, signal or access that relies on the bytes",
                            remark_on_other_barriers(world, transfer.stamp)),
        .related = {world.related(origin_of(later), fmt::format("{} them", verb_of(later)))},
        .subject = subject_at(memory, conflict.address)};
  });
}

void report_ungranted(World& world, const ChipMemory& memory, std::uint64_t address, const Access& guilty,
                      const Access& other) {
  world.raise(FindingKind::kCbProtocol, origin_of(guilty), [&] {
    const bool writes = guilty.kind != AccessKind::kRead;
    std::string cure = writes ? "cb_reserve_back enough pages first, and push only after the last write"
                              : "cb_wait_front for enough pages first, and pop only after the last read";
    if (const Region* region = memory.region_at(address);
        guilty.spills && region != nullptr && region->page_stride != 0)
      cure = fmt::format("it runs on past those pages, which have {} bytes each: compare that with its length; or {}",
                         region->page_stride, cure);
    return Diagnosis{
        .message = fmt::format("{} {}, outside the pages that it has {}, while {} {} them", verb_of(guilty),
                               memory.describe(address), writes ? "reserved" : "waited for",
                               world.names.describe(other.stamp.agent), verb_of(other)),
        .cure = cure,
        .related = {world.related(origin_of(other), fmt::format("{} them", verb_of(other)))},
        .subject = subject_at(memory, address)};
  });
}

/// Points to a wait that was perhaps meant to order the access, and did not wait.
Diagnosis with_stale_wait(const World& world, Diagnosis diagnosis, std::initializer_list<AgentId> agents) {
  for (const AgentId agent : agents) {
    const auto stale = world.suspects.stale_waits.find(agent);
    if (stale == world.suspects.stale_waits.end()) continue;
    const std::string word = world.names.object(stale->second.word).name;
    diagnosis.related.push_back(world.related({agent, stale->second.site},
                                              fmt::format("is let through by the previous round's value of {}", word)));
    diagnosis.cure += fmt::format(". If the wait on {0} is meant to order them, reset {0} in each round", word);
    break;
  }
  return diagnosis;
}

/// Where another core fills a circular buffer, the fault is as likely to lie with the local kernel that pushes it.
/// Returns that push.
Origin explain_remote_fill(const World& world, const ChipMemory& memory, const Conflict& conflict, const Access& later,
                           Diagnosis& diagnosis) {
  const bool read_first = later.kind == AccessKind::kWrite;
  const Access& write = read_first ? later : conflict.earlier;
  const Access& read = read_first ? conflict.earlier : later;
  const Region* region = memory.region_at(conflict.address);
  if (write.kind != AccessKind::kWrite || group_of(write.stamp.agent) == memory.id() ||
      read.kind != AccessKind::kRead || !read.granted || region == nullptr ||
      region->kind != RegionKind::kCircularBuffer || !memory.filling_of)
    return {};
  const auto [reserve, push] = memory.filling_of(region->index);
  if (push.site == trace::kNone) return {};
  const std::string sender = world.names.describe(write.stamp.agent);
  if (!read_first || !conflict.was_written) {
    diagnosis.cure = fmt::format("push only after waiting for a signal that {} sends after this write", sender);
    diagnosis.related.push_back(world.related(push, "pushes them"));
  } else if (reserve.site == trace::kNone) {
    diagnosis.cure = fmt::format("cb_reserve_back the pages before telling {} to write", sender);
    diagnosis.related.push_back(world.related(push, "pushes them with no reserve"));
  } else {
    diagnosis.cure = fmt::format(
        "{} may write only to the pages that are reserved: check the address, signal it after the reserve, and have it "
        "wait for that signal in each round",
        sender);
    diagnosis.related.push_back(world.related(reserve, "reserves them"));
  }
  return push;
}

std::string cure_of_race(const ChipMemory& memory, const Conflict& conflict, const Access& later) {
  const Access& earlier = conflict.earlier;
  const bool atomic = earlier.kind == AccessKind::kAtomic || later.kind == AccessKind::kAtomic;
  if (earlier.kind == AccessKind::kExactWait || later.kind == AccessKind::kExactWait) {
    return fmt::format("use noc_semaphore_wait_min, or let the signaller wait for a reply before it {} again",
                       atomic ? "increments" : "writes");
  }
  if (atomic)
    return "let the signaller wait until the word was reset, or never reset it and use noc_semaphore_wait_min";
  const bool is_reset = earlier.kind == later.kind && earlier.stamp.is_transfer() != later.stamp.is_transfer();
  if (is_reset && memory.may_be_awaited(conflict.address))
    return "reset the word after the wait for it, and before the signal that lets the other core set it again";
  return "order the two with a push and a wait, or with a semaphore that follows a barrier";
}

void report_race(World& world, const ChipMemory& memory, const Conflict& conflict, const Access& later) {
  const Access& earlier = conflict.earlier;
  world.raise(FindingKind::kRace, origin_of(later), [&] {
    Diagnosis diagnosis = {.message = fmt::format("{} {} in {}, and {} {} it; nothing orders the two", verb_of(later),
                                                  memory.describe(conflict.address), memory.name(),
                                                  world.names.describe(earlier.stamp.agent), verb_of(earlier)),
                           .cure = cure_of_race(memory, conflict, later),
                           .related = {world.related(origin_of(earlier), fmt::format("{} it", verb_of(earlier)))},
                           .subject = subject_at(memory, conflict.address)};
    const Origin pusher = explain_remote_fill(world, memory, conflict, later, diagnosis);
    return with_stale_wait(world, std::move(diagnosis), {later.stamp.agent, earlier.stamp.agent, pusher.actor});
  });
}

}  // namespace

[[gnu::cold, gnu::noinline]] void report_conflict(World& world, const ChipMemory& memory, const Conflict& conflict,
                                                  const Access& access, const Clock& clock) {
  const Access& earlier = conflict.earlier;
  if (access.kind == AccessKind::kExactWait || earlier.kind == AccessKind::kExactWait)
    return report_race(world, memory, conflict, access);
  // If the later access waited for, or reserved, too few pages, a barrier would not have helped.
  const bool is_early = access.is_beside_grant && earlier.granted && earlier.stamp.agent != access.stamp.agent;
  if (!is_early && earlier.stamp.is_transfer() && clock.knows(earlier.stamp.agent, earlier.stamp.tick)) {
    return report_missing_barrier(world, memory, conflict, access);
  }
  const Access& ungranted = access.granted ? earlier : access;
  if (earlier.granted != access.granted && group_of(ungranted.stamp.agent) == memory.id()) {
    return report_ungranted(world, memory, conflict.address, ungranted, access.granted ? access : earlier);
  }
  // Both sides run past their pages if those are too small. The engines always take a whole tile.
  const auto may_spill = [](const Access& one) { return one.spills || unit_of(one.stamp.agent) >= Unit::kUnpack; };
  if ((access.spills || earlier.spills) && may_spill(access) && may_spill(earlier) &&
      group_of(earlier.stamp.agent) == group_of(access.stamp.agent)) {
    const bool blames_earlier = earlier.spills && (!access.spills || earlier.kind == AccessKind::kWrite);
    return report_ungranted(world, memory, conflict.address, blames_earlier ? earlier : access,
                            blames_earlier ? access : earlier);
  }
  report_race(world, memory, conflict, access);
}

}  // namespace attnsim::tensix
