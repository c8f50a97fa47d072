// When an asynchronous transfer is known to be complete.
//
// A transfer runs apart from the agent that issued it. It has a sequence number among that agent's transfers and
// belongs to a few lanes, such as "reads on NoC 0". Passing a barrier, or seeing a flag that travelled behind it,
// witnesses a lane up to some number. Whoever knows the witness's tick then knows that the transfer is complete.
#pragma once

#include <vector>

#include "models/common/ordering/clock.h"

namespace attnsim {

using Lane = std::uint8_t;
inline constexpr Lane kNoLane = 0xFF;

/// When an access happened, in the terms of vector clocks.
struct Stamp {
  AgentId agent = 0;
  std::uint32_t tick = 0;      ///< The agent's tick at the access, or when it issued the transfer.
  std::uint32_t sequence = 0;  ///< 0 unless a transfer made the access.
  Lane barrier = kNoLane;
  Lane tagged_barrier = kNoLane;
  Lane channel = kNoLane;  ///< Transfers of one channel leave in order, and reach any one target in order.

  static Stamp of(const Clock& clock) { return {clock.owner(), clock.tick()}; }
  bool is_transfer() const { return sequence != 0; }
  bool operator==(const Stamp&) const = default;
};

class Completions {
 public:
  static constexpr std::uint32_t kAnyGroup = ~0U;

  /// Records that the owner of `by` has seen the transfers of a lane complete, up to `sequence`.
  void witness(AgentId issuer, Lane lane, std::uint32_t sequence, const Clock& by);

  /// Whether the access is over, as far as `clock` knows. Of a channel's witnesses only those in `group` count.
  bool ordered_before(const Stamp& access, const Clock& clock, std::uint32_t group) const;

  /// Whether any agent of `group` has seen this transfer, or a later one of its channel, arrive.
  bool seen_arriving(const Stamp& transfer, std::uint32_t group) const;

  bool has_witness(AgentId issuer, Lane lane) const {
    return issuer < witnesses_.size() && lane < witnesses_[issuer].size() && !witnesses_[issuer][lane].empty();
  }

 private:
  struct Sighting {
    std::uint32_t sequence;
    std::uint32_t tick;
  };
  struct Witness {
    AgentId agent;
    Sighting latest;
    std::vector<Sighting> earlier;

    /// The tick at which the agent first saw this transfer complete. It must have seen it.
    std::uint32_t tick_for(std::uint32_t sequence) const;
  };

  /// Whether `clock` knows of a witness that saw the transfer complete in this lane. With a null `clock`, any witness
  /// counts.
  bool witnessed(const Stamp& transfer, Lane lane, const Clock* clock, std::uint32_t group) const;

  std::vector<std::vector<std::vector<Witness>>> witnesses_;  ///< By issuer and lane.
};

}  // namespace attnsim
