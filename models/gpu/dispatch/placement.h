// Which SM a grid's next CTA is offered to.
#pragma once

#include <vector>

#include "models/gpu/spec.h"

namespace attnsim::gpu {

/// A grid opens with as many whole rounds of CTAs as fit on the chip. In those, most SMs take turns in a ring, and the
/// chip file's `lone_sms` get theirs at other intervals, as on the card. After the opening, all SMs take turns.
class Placement {
 public:
  Placement() = default;
  Placement(const ChipSpec& chip, std::uint64_t ctas, std::uint32_t ctas_per_sm);

  /// False during the opening, when an SM may be offered two CTAs before another is offered one.
  bool takes_turns() const { return offered_ >= opening_.size(); }
  std::uint32_t next_sm();

 private:
  std::uint32_t sms_ = 1;
  std::vector<std::uint32_t> opening_;
  std::uint64_t offered_ = 0;
};

}  // namespace attnsim::gpu
