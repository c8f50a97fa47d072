// Which SM a grid's next CTA is offered to.
#pragma once

#include <vector>

#include "models/gpu/spec.h"

namespace attnsim::gpu {

/// The whole rounds that fit at a grid's start go round a ring of SMs, with the lone SMs out of step. After those, all
/// SMs take turns.
class Placement {
 public:
  Placement() = default;
  Placement(const ChipSpec& chip, std::uint64_t ctas, std::uint32_t ctas_per_sm);

  /// Until then an SM may come twice before another has come once.
  bool takes_turns() const { return offered_ >= opening_.size(); }
  std::uint32_t next_sm();

 private:
  std::uint32_t sms_ = 1;
  std::vector<std::uint32_t> opening_;
  std::uint64_t offered_ = 0;
};

}  // namespace attnsim::gpu
