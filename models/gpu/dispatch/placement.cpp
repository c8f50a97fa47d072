#include "models/gpu/dispatch/placement.h"

#include <algorithm>

namespace attnsim::gpu {

Placement::Placement(const ChipSpec& chip, std::uint64_t ctas, std::uint32_t ctas_per_sm) : sms_(chip.sms) {
  const std::uint32_t lone = std::min(chip.launch.lone_sms, sms_ - 1);
  const std::uint32_t ring = sms_ - lone;
  const std::uint32_t turn = std::min(chip.launch.lone_sm_turn_ctas, ring);
  const std::uint64_t rounds = std::min<std::uint64_t>(ctas / sms_, ctas_per_sm);
  for (std::uint32_t dealt = 0; dealt < rounds * ring; ++dealt) {
    if (dealt % turn == 0 && dealt / turn < rounds) {
      for (std::uint32_t sm = 0; sm < lone; ++sm) opening_.push_back(sm);
    }
    opening_.push_back(lone + dealt % ring);
  }
}

std::uint32_t Placement::next_sm() {
  const std::uint32_t sm = takes_turns() ? offered_ % sms_ : opening_[offered_];
  ++offered_;
  return sm;
}

}  // namespace attnsim::gpu
