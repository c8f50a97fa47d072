// DPRINT, ASSERT, profiler zones and the cycle counter.
#pragma once

#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

class DebugCalls {
 public:
  explicit DebugCalls(Processor& processor) : processor_(processor) {}

  bool serve(std::uint32_t service);
  /// Prints an unfinished line.
  void flush();

 private:
  void print(std::uint32_t kind, std::uint64_t value);
  void close_zone();
  std::string name_argument() const;

  Processor& processor_;
  std::vector<Zone> open_zones_;
  std::string line_;
  std::uint32_t radix_ = 10;
  std::uint32_t width_ = 0;
  std::uint32_t precision_ = 6;
};

}  // namespace attnsim::tensix
