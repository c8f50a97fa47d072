#include "models/common/ordering/clock.h"

#include <algorithm>

namespace attnsim {
namespace {

void raise_to(std::uint32_t* ticks, const std::uint32_t* floor, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) ticks[i] = std::max(ticks[i], floor[i]);
}

bool covers(const std::vector<std::uint32_t>& ticks, const std::vector<std::uint32_t>& other) {
  return ticks.size() >= other.size() && std::equal(other.begin(), other.end(), ticks.begin(), std::less_equal<>());
}

}  // namespace

void Clock::join_remote(const std::shared_ptr<const Ticks>& other) {
  if (!other || other == remote_) return;
  // Adopting the other's vector where possible lets later joins stop at the pointer comparison.
  if (!remote_ || covers(*other, *remote_)) {
    remote_ = other;
  } else if (!covers(*remote_, *other)) {
    auto merged = std::make_shared<Ticks>(*remote_);
    merged->resize(std::max(merged->size(), other->size()));
    raise_to(merged->data(), other->data(), other->size());
    remote_ = std::move(merged);
  }
}

void Clock::join(const Clock& other) {
  const std::size_t own_first = group_of(owner_) * kAgentsPerGroup;
  const std::size_t other_first = group_of(other.owner_) * kAgentsPerGroup;
  if (own_first == other_first) {
    raise_to(local_.data(), other.local_.data(), kAgentsPerGroup);
    join_remote(other.remote_);
    return;
  }
  auto known = other.remote_ ? std::make_shared<Ticks>(*other.remote_) : std::make_shared<Ticks>();
  known->resize(std::max({known->size(), own_first + kAgentsPerGroup, other_first + kAgentsPerGroup}));
  raise_to(&(*known)[other_first], other.local_.data(), kAgentsPerGroup);
  raise_to(local_.data(), &(*known)[own_first], kAgentsPerGroup);
  join_remote(known);
}

}  // namespace attnsim
