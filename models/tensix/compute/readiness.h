// When the Src banks, the Dst sections and the vector unit next become available.
#pragma once

#include <array>

#include "models/common/schedule/event_queue.h"

namespace attnsim::tensix {

/// What an operation may have to wait for.
enum class Need : std::uint8_t {
  kNothing,
  kImpossible,
  kFreeSrcA,
  kFullSrcA,
  kFreeSrcB,
  kFullSrcB,
  kFreeDst,
  kFullDst,
  kVectorUnit,
  kSpare,  ///< A dummy, which an operation hands on when it has nothing to hand on.
};
using Needs = std::array<Need, 2>;

/// Each need has a queue of up to two units, each with the cycle from which it is usable.
class Readiness {
 public:
  Readiness() { reset(1); }

  /// Frees the Src banks and Dst. The vector unit finishes what it is doing.
  void reset(std::uint32_t dst_sections) {
    for (const Need need : {Need::kImpossible, Need::kFullSrcA, Need::kFullSrcB, Need::kFullDst})
      queue_of(need) = {kNever, kNever};
    queue_of(Need::kFreeSrcA) = queue_of(Need::kFreeSrcB) = {0, 0};
    queue_of(Need::kFreeDst) = {0, dst_sections > 1 ? Cycle{0} : kNever};
    queue_of(Need::kVectorUnit)[1] = kNever;
  }

  /// The cycle from which both needs are met; kNever while one of them depends on work that another engine has not
  /// begun.
  Cycle of(Needs needs) const {
    return std::max(queues_[static_cast<std::size_t>(needs[0])][0], queues_[static_cast<std::size_t>(needs[1])][0]);
  }

  /// Uses up a need and supplies its counterpart from `when` on: a free bank or section becomes full, a full one
  /// becomes free, and the vector unit is available again.
  void hand_on(Need need, Cycle when) {
    Queue& from = queue_of(need);
    from = {from[1], kNever};
    Queue& to = queue_of(kBecomes[static_cast<std::size_t>(need)]);
    to[to[0] != kNever ? 1 : 0] = when;
  }

 private:
  using Queue = std::array<Cycle, 2>;
  static constexpr std::array kBecomes = {Need::kSpare,      Need::kSpare,    Need::kFullSrcA, Need::kFreeSrcA,
                                          Need::kFullSrcB,   Need::kFreeSrcB, Need::kFullDst,  Need::kFreeDst,
                                          Need::kVectorUnit, Need::kSpare};

  Queue& queue_of(Need need) { return queues_[static_cast<std::size_t>(need)]; }

  std::array<Queue, kBecomes.size()> queues_{};
};

}  // namespace attnsim::tensix
