#include "models/common/ordering/clock.h"

#include <algorithm>
#include <boost/smart_ptr/make_local_shared.hpp>

namespace attnsim {
namespace {

void raise_to(std::uint32_t* ticks, const std::uint32_t* floor, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) ticks[i] = std::max(ticks[i], floor[i]);
}

}  // namespace

Clock::Ticks::Ticks(std::vector<std::uint32_t> entries) : of(std::move(entries)) {
  static std::uint64_t made = 0;
  serial = ++made;
}

bool Clock::Ticks::covers(const Ticks& other) const {
  if (of.size() < other.of.size() || !std::equal(other.of.begin(), other.of.end(), of.begin(), std::less_equal<>()))
    return false;
  covered[other.serial % covered.size()] = other.serial;
  return true;
}

[[gnu::noinline]] void Clock::join_remote(const SharedTicks& other) {
  if (!other || other == remote_ || (remote_ && remote_->is_known_to_cover(*other))) return;
  // Adopting the other's vector where possible lets later joins stop at the pointer comparison.
  if (!remote_ || other->is_known_to_cover(*remote_) || other->covers(*remote_)) {
    remote_ = other;
  } else if (!remote_->covers(*other)) {
    std::vector<std::uint32_t> merged = remote_->of;
    merged.resize(std::max(merged.size(), other->of.size()));
    raise_to(merged.data(), other->of.data(), other->of.size());
    remote_ = boost::make_local_shared<const Ticks>(std::move(merged));
  }
}

[[gnu::noinline]] void Clock::join(const Clock& other) {
  ++joins_;
  if (group_of(owner_) != group_of(other.owner_)) return join_other_group(other);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kAgentsPerGroup; ++i) local_[i] = std::max(local_[i], other.local_[i]);
  if (other.remote_ != remote_) join_remote(other.remote_);
}

[[gnu::noinline]] void Clock::join_other_group(const Clock& other) {
  const std::size_t own_first = group_of(owner_) * kAgentsPerGroup;
  const std::size_t other_first = group_of(other.owner_) * kAgentsPerGroup;
  std::vector<std::uint32_t> known = other.remote_ ? other.remote_->of : std::vector<std::uint32_t>{};
  known.resize(std::max({known.size(), own_first + kAgentsPerGroup, other_first + kAgentsPerGroup}));
  raise_to(&known[other_first], other.local_.data(), kAgentsPerGroup);
  raise_to(local_.data(), &known[own_first], kAgentsPerGroup);
  join_remote(boost::make_local_shared<const Ticks>(std::move(known)));
}

}  // namespace attnsim
