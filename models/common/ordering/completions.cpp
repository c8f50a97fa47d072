#include "models/common/ordering/completions.h"

#include <algorithm>
#include <utility>

namespace attnsim {

void Completions::witness(AgentId issuer, Lane lane, std::uint32_t sequence, const Clock& by) {
  constexpr std::size_t kKeptSightings = 512;
  if (issuer >= witnesses_.size()) witnesses_.resize(issuer + 1);
  if (lane >= witnesses_[issuer].size()) witnesses_[issuer].resize(lane + 1);
  std::vector<Witness>& witnesses = witnesses_[issuer][lane];
  auto own = std::ranges::find(witnesses, by.owner(), &Witness::agent);
  if (own == witnesses.end()) return witnesses.push_back({by.owner(), {sequence, by.tick()}});
  if (own->latest.sequence >= sequence) return;

  std::vector<Sighting>& earlier = own->earlier;
  earlier.push_back(std::exchange(own->latest, {sequence, by.tick()}));
  if (earlier.size() == 2 * kKeptSightings) {
    // The older half of the sightings is merged, under the earliest tick. That may hide a race, but never invents one.
    earlier[kKeptSightings].tick = earlier.front().tick;
    earlier.erase(earlier.begin(), earlier.begin() + kKeptSightings);
  }
}

std::uint32_t Completions::Witness::tick_for(std::uint32_t sequence) const {
  // The sighting is nearly always one of the last few.
  constexpr std::size_t kFew = 16;
  const bool is_recent = earlier.size() > kFew && earlier[earlier.size() - kFew].sequence < sequence;
  const auto first = std::ranges::lower_bound(is_recent ? earlier.end() - kFew : earlier.begin(), earlier.end(),
                                              sequence, {}, &Sighting::sequence);
  return (first != earlier.end() ? *first : latest).tick;
}

[[gnu::noinline]] bool Completions::witnessed(const Stamp& transfer, Lane lane, const Clock* clock,
                                              std::uint32_t group) const {
  if (transfer.agent >= witnesses_.size() || lane >= witnesses_[transfer.agent].size()) return false;
  for (const Witness& witness : witnesses_[transfer.agent][lane]) {
    if ((group != kAnyGroup && group_of(witness.agent) != group) || witness.latest.sequence < transfer.sequence)
      continue;
    if (clock == nullptr || clock->knows(witness.agent, witness.latest.tick) ||
        clock->knows(witness.agent, witness.tick_for(transfer.sequence)))
      return true;
  }
  return false;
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
