#pragma once

#include <cstdint>

#include "models/common/schedule/event_queue.h"

namespace attnsim::tensix {

/// The timing of a DRAM bank by a model outside the chip, which cannot say beforehand when an access will end.
class ExternalDram {
 public:
  virtual ~ExternalDram() = default;

  /// Begins an access at `start`, and wakes `done` when all of it is over. Writes end in the order of their calls.
  virtual void access(Cycle start, std::uint64_t address, std::uint32_t bytes, bool is_write, Wakeable& done) = 0;
};

}  // namespace attnsim::tensix
