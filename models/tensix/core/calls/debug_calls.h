// DPRINT, ASSERT, profiler zones and the cycle counter.
#pragma once

#include "models/tensix/core/print_format.h"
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
  PrintFormat::Value value_of(std::uint32_t kind, std::uint64_t bits) const;
  std::string streamed(const PrintFormat::Value& value) const;
  void write(std::string_view text);
  void close_zone();
  std::string name_argument() const;

  Processor& processor_;
  std::vector<Zone> open_zones_;
  std::string line_;
  std::optional<PrintFormat> pending_;
  std::uint32_t radix_ = 10;
  std::uint32_t width_ = 0;
  std::uint32_t precision_ = 6;
};

}  // namespace attnsim::tensix
