// Randomness that is the same on every host, which <random>'s distributions are not.
#pragma once

#include <cstdint>

#include "traces/events/event.h"

namespace attnsim {

/// SplitMix64's output function (Steele, Lea and Flood): 64 well-mixed bits for each counter value.
constexpr std::uint64_t mix(std::uint64_t counter) {
  std::uint64_t bits = (counter + 1) * 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
  return bits ^ (bits >> 31);
}

class Random {
 public:
  explicit Random(std::uint64_t seed) : counter_(mix(seed)) {}
  std::uint64_t below(std::uint64_t bound) { return mix(counter_++) % bound; }

 private:
  std::uint64_t counter_;
};

/// Extra delays that give another legal schedule. Seed 0 gives none.
class Jitter {
 public:
  explicit Jitter(std::uint64_t seed) : enabled_(seed != 0), random_(seed) {}

  /// Mostly nothing; now and then long enough to reorder whole transfers.
  Cycle delay() { return enabled_ ? random_delay() : Cycle{0}; }
  Cycle start_delay() { return enabled_ ? spread(15) : Cycle{0}; }

 private:
  [[gnu::noinline]] Cycle random_delay() { return random_.below(8) == 0 ? spread(12) : Cycle{0}; }
  Cycle spread(std::uint64_t octaves) { return random_.below(std::uint64_t{2} << random_.below(octaves)); }

  bool enabled_;
  Random random_;
};

}  // namespace attnsim
