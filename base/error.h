// Each error says whose fault it is. Faults of the simulated program are findings, not exceptions.
#pragma once

#include <stdexcept>

namespace attnsim {

/// Bad input, or a request that cannot run on the chosen chip. Exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Something real that attnsim does not model. Exit status 3.
class NotModelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace attnsim
