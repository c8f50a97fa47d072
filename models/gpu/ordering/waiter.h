#pragma once

#include "models/gpu/ordering/knowledge.h"

namespace attnsim::gpu {

/// Whatever can sleep on a barrier, a counter or a launch, such as a warp group.
class Waiter {
 public:
  virtual ~Waiter() = default;
  /// Ends the wait. A barrier passes what its arrivals knew, and the others pass null.
  virtual void wake(const Knowledge* released) = 0;
};

}  // namespace attnsim::gpu
