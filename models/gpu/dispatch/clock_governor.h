// The SM clock under tensor load, which draws enough current for the chip to slow itself down.
#pragma once

#include <algorithm>

#include "models/gpu/spec.h"
#include "traces/events/event.h"

namespace attnsim::gpu {

/// One SM's clock. Its tensor cores lower it, until the SM next has no CTA.
struct SmClock {
  double slowdown = 1;  ///< Cycles of the chip in one of the SM's.
};

class ClockGovernor {
 public:
  explicit ClockGovernor(const ChipSpec& spec) : spec_(spec), mhz_(spec.clock.tensor_mhz) {}

  /// Returns the MHz of the SM that does these flops. Leave out padding rows, which are zeros and draw little current.
  double add_flops(double flops, Cycle now, std::uint32_t operand_bytes = 2) {
    const auto elapsed = static_cast<double>(now - window_start_);
    if (elapsed >= spec_.clock.window_cycles) {
      const ClockSpec& clock = spec_.clock;
      const double peak = elapsed * mhz_ / spec_.clock_mhz * spec_.sms * spec_.sm.wgmma_flops_per_cycle;
      const double droop = std::clamp((window_flops_ / peak - clock.droop_onset) / (1 - clock.droop_onset), 0.0, 1.0);
      mhz_ = clock.tensor_mhz + droop * (clock.saturated_mhz - clock.tensor_mhz);
      window_start_ = now;
      window_flops_ = 0;
    }
    window_flops_ += flops * operand_bytes / 2;
    flops_ += flops;
    flop_seconds_ += flops / mhz_;
    return mhz_;
  }

  double flops() const { return flops_; }
  double mean_mhz() const { return flops_ == 0 ? spec_.clock_mhz : flops_ / flop_seconds_; }

 private:
  const ChipSpec& spec_;
  double mhz_;
  Cycle window_start_ = 0;
  double window_flops_ = 0;  ///< As so many on bf16.
  double flops_ = 0;
  double flop_seconds_ = 0;
};

}  // namespace attnsim::gpu
