// Proves that a loop only polls: if it comes round with the same registers and has changed nothing, it will go on
// doing so until something that it reads changes.
#pragma once

#include <algorithm>
#include <functional>

#include "models/tensix/riscv/hart.h"

namespace attnsim::tensix {

class PollDetector {
 public:
  struct Reading {
    std::function<std::int64_t()> read;
    std::uint32_t seen;
    std::optional<std::uint32_t> address;  ///< If it is a word of L1.
  };

  /// To be called before each read of shared state. True if the loop has just come round unchanged.
  bool repeats(const Hart& hart) {
    constexpr std::size_t kMaxReadings = 8;
    const bool at_head = armed_ && hart.pc() == pc_;
    if (at_head && hart.registers() == registers_ && hart.private_changes() == private_changes_ &&
        !anything_changed()) {
      return true;
    }
    if (at_head || !armed_ || readings_.size() >= kMaxReadings) {
      armed_ = true;
      pc_ = hart.pc();
      registers_ = hart.registers();
      private_changes_ = hart.private_changes();
      readings_.clear();
    }
    return false;
  }

  void note(Reading reading) { readings_.push_back(std::move(reading)); }
  /// The processor did something that others can see.
  void reset() { armed_ = false; }

  bool is_armed() const { return armed_; }
  const std::vector<Reading>& readings() const { return readings_; }
  bool anything_changed() const {
    return std::ranges::any_of(readings_, [](const Reading& reading) { return reading.read() != reading.seen; });
  }

 private:
  bool armed_ = false;
  std::uint32_t pc_ = 0;
  Registers registers_{};
  std::uint64_t private_changes_ = 0;
  std::vector<Reading> readings_;
};

}  // namespace attnsim::tensix
