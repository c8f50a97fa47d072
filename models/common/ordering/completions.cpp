#include "models/common/ordering/completions.h"

#include <algorithm>

namespace attnsim {

void Completions::witness(AgentId issuer, Lane lane, std::uint32_t sequence, const Clock& by) {
  constexpr std::size_t kKeptSightings = 512;
  if (issuer >= witnesses_.size()) witnesses_.resize(issuer + 1);
  if (lane >= witnesses_[issuer].size()) witnesses_[issuer].resize(lane + 1);
  std::vector<Witness>& witnesses = witnesses_[issuer][lane];
  auto own = std::ranges::find(witnesses, by.owner(), &Witness::agent);
  if (own == witnesses.end()) own = witnesses.insert(own, {by.owner(), {}});

  std::deque<Sighting>& sightings = own->sightings;
  if (!sightings.empty() && sightings.back().sequence >= sequence) return;
  sightings.push_back({sequence, by.tick()});
  if (sightings.size() > kKeptSightings) {
    // The oldest two merge leniently: forgetting may hide a race, but never invents one.
    sightings[1].tick = sightings[0].tick;
    sightings.pop_front();
  }
}

bool Completions::witnessed(const Stamp& transfer, Lane lane, const Clock* clock, std::uint32_t group) const {
  if (transfer.agent >= witnesses_.size() || lane >= witnesses_[transfer.agent].size()) return false;
  return std::ranges::any_of(witnesses_[transfer.agent][lane], [&](const Witness& witness) {
    if (group != kAnyGroup && group_of(witness.agent) != group) return false;
    const Sighting& latest = witness.sightings.back();
    if (latest.sequence < transfer.sequence) return false;
    if (clock == nullptr || clock->knows(witness.agent, latest.tick)) return true;
    const auto first = std::ranges::lower_bound(witness.sightings, transfer.sequence, {}, &Sighting::sequence);
    return clock->knows(witness.agent, first->tick);
  });
}

bool Completions::ordered_before(const Stamp& access, const Clock& clock, std::uint32_t group) const {
  if (!access.is_transfer()) return clock.knows(access.agent, access.tick);
  return witnessed(access, access.barrier, &clock, kAnyGroup) ||
         witnessed(access, access.tagged_barrier, &clock, kAnyGroup) ||
         witnessed(access, access.channel, &clock, group);
}

bool Completions::seen_arriving(const Stamp& transfer, std::uint32_t group) const {
  return witnessed(transfer, transfer.channel, nullptr, group);
}

}  // namespace attnsim
