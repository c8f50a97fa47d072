// Vector clocks: what each agent knows of the progress of every other.
#pragma once

#include <algorithm>
#include <array>
#include <boost/smart_ptr/local_shared_ptr.hpp>
#include <cstdint>
#include <vector>

namespace attnsim {

/// Agents come in groups that synchronise often, such as the processors and engines of one core.
using AgentId = std::uint32_t;
inline constexpr std::uint32_t kAgentsPerGroup = 8;
constexpr std::uint32_t group_of(AgentId agent) { return agent / kAgentsPerGroup; }

/// One agent's vector clock. The entries of its own group are held inline and the rest are shared between clocks, so
/// copying a clock, or joining one of the same group, costs a few words however large the chip.
class Clock {
 public:
  Clock() = default;
  explicit Clock(AgentId owner) : owner_(owner) { advance(); }

  AgentId owner() const { return owner_; }
  std::uint32_t tick() const { return local_[owner_ % kAgentsPerGroup]; }

  bool knows(AgentId agent, std::uint32_t tick) const {
    if (group_of(agent) == group_of(owner_)) return local_[agent % kAgentsPerGroup] >= tick;
    return remote_ && agent < remote_->of.size() && remote_->of[agent] >= tick;
  }

  /// A copy for others to join. What the owner does from now on is not covered by it.
  Clock release() {
    Clock copy = *this;
    advance();
    return copy;
  }
  void advance() { ++local_[owner_ % kAgentsPerGroup]; }
  void join(const Clock& other);
  /// A quicker `join`, for an agent of the same group whose clock has only ticked since it was last joined.
  void join(AgentId agent, std::uint32_t tick) {
    ++joins_;
    local_[agent % kAgentsPerGroup] = std::max(local_[agent % kAgentsPerGroup], tick);
  }
  /// A counter that changes whenever the clock may have learnt something from another.
  std::uint32_t joins() const { return joins_; }

 private:
  /// The entries of all other groups. Once made they never change.
  struct Ticks {
    explicit Ticks(std::vector<std::uint32_t> entries);
    bool covers(const Ticks& other) const;
    bool is_known_to_cover(const Ticks& other) const { return covered[other.serial % covered.size()] == other.serial; }

    std::vector<std::uint32_t> of;
    std::uint64_t serial;
    /// The serials of vectors that this one is known to cover, which spares comparing them again.
    mutable std::array<std::uint64_t, 8> covered{};
  };

  using SharedTicks = boost::local_shared_ptr<const Ticks>;

  void join_other_group(const Clock& other);
  void join_remote(const SharedTicks& other);

  std::array<std::uint32_t, kAgentsPerGroup> local_{};
  SharedTicks remote_;
  AgentId owner_ = 0;
  std::uint32_t joins_ = 0;
};

}  // namespace attnsim
