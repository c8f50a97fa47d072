// The part of a hart that a sprint works on. It is plain data, so that generated code can address it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "models/tensix/riscv/instruction.h"
#include "traces/event.h"

namespace attnsim::tensix {

using Registers = std::array<std::uint32_t, kScratchRegister + 1>;

struct Workspace {
  std::uint64_t private_changes = 0;  ///< Counts the stores that changed private memory.
  std::uint32_t ram_words = 0;
  std::uint32_t stack_limit = 0;
  std::uint32_t call_depth = 0;
  std::uint32_t call_room = 0;            ///< The depth beyond which the list of calls must grow.
  std::array<std::uint32_t, 5> stalls{};  ///< The cycles of each Stride::Stall.
  std::uint32_t divide_min_cycles = 0;
  std::uint32_t divide_max_cycles = 0;
  Registers registers{};

  /// The divider makes a bit of the quotient each cycle, and skips the dividend's leading zeros.
  Cycle divide_cycles(std::uint32_t dividend) const {
    return std::clamp<Cycle>(std::bit_width(dividend) + 1, divide_min_cycles, divide_max_cycles);
  }
};

/// Where a sprint stopped. The instruction there has not been executed.
struct SprintEnd {
  static constexpr std::int32_t kNoTrap = 1 << 30;

  std::uint32_t index;
  std::int32_t trap;   ///< The immediate of the trap there, or kNoTrap.
  std::int32_t spare;  ///< Instructions that it might still have run; may be negative.
  std::uint32_t stalled;
};

}  // namespace attnsim::tensix
