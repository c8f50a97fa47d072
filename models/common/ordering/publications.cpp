#include "models/common/ordering/publications.h"

namespace attnsim {
namespace {

constexpr std::uint32_t kKeptAtomics = 128;

void forget_old_atomics(const Publication& latest) {
  const Publication* oldest = &latest;
  for (std::uint32_t i = 0; i < kKeptAtomics && oldest->previous; ++i) oldest = oldest->previous.get();
  oldest->previous.reset();
}

}  // namespace

Publications::Ref Publications::of_write(const Clock& clock, const Stamp& stamp) {
  auto publication = std::make_shared<Publication>();
  publication->clock = clock;
  if (stamp.channel != kNoLane) publication->transfers.push_back(stamp);
  return publication;
}

[[gnu::noinline]] void Publications::publish(std::uint64_t begin, std::uint64_t end, const Ref& publication) {
  published_.append(begin, end, publication, [](auto&&... /*overwritten*/) {});
}

[[gnu::noinline]] Publications::Ref Publications::at(std::uint64_t address) const {
  const Ref* found = published_.find(address);
  return found != nullptr ? *found : nullptr;
}

void Publications::add(std::uint64_t address, const Publication& atomic, std::uint32_t value_before,
                       std::uint32_t value) {
  auto sum = std::make_shared<Publication>(atomic);
  sum->value_before = value_before;
  sum->value = value;
  sum->atomics = 1;
  sum->previous = at(address);
  if (const Ref& previous = sum->previous) {
    sum->atomics += previous->atomics;
    sum->clock.join(previous->clock);
    for (const Stamp& transfer : previous->transfers) {
      const bool replaced = std::ranges::any_of(atomic.transfers, [&](const Stamp& newer) {
        return newer.agent == transfer.agent && newer.channel == transfer.channel;
      });
      if (!replaced) sum->transfers.push_back(transfer);
    }
  }
  if (sum->atomics % kKeptAtomics == 0) forget_old_atomics(*sum);
  published_.assign(address, address + sizeof value, std::move(sum));
}

void Publications::acquire(std::uint64_t address, Clock& clock, const std::function<bool(std::uint32_t)>& enough) {
  const Ref latest = at(address);
  const Publication* seen = latest.get();
  // Walks back to the earliest atomic that satisfies the wait. `taken` sums the later decrements that the waiter knows
  // of, since the increments that those used up cannot satisfy this wait too.
  std::uint32_t taken = 0;
  while (enough && seen != nullptr && seen->atomics > 0 && seen->value_before >= taken &&
         enough(seen->value_before - taken)) {
    if (!seen->previous && seen->atomics > 1) break;
    const bool is_known_decrement =
        seen->value < seen->value_before && !seen->transfers.empty() &&
        completions_.ordered_before(seen->transfers.front(), clock, group_of(clock.owner()));
    if (is_known_decrement) taken += seen->value_before - seen->value;
    seen = seen->previous.get();
  }
  if (seen == nullptr) return;
  clock.join(seen->clock);
  for (const Stamp& transfer : seen->transfers) {
    completions_.witness(transfer.agent, transfer.channel, transfer.sequence, clock);
  }
}

}  // namespace attnsim
