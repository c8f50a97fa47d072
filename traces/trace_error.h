#pragma once

#include <stdexcept>

namespace attnsim::trace {

/// A trace cannot be read or written. The message names the file and says why.
class TraceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace attnsim::trace
