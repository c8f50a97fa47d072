#pragma once

#include "base/error.h"

namespace attnsim::trace {

/// A trace is not as its format requires. The message names the file and says why.
class TraceError : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace attnsim::trace
