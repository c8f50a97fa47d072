// What GPU kernels point at and compute with. docs/gpu/gpu-kernels.md is the guide.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "models/gpu/memory/rows.h"

namespace attnsim::gpu {

inline constexpr std::uint32_t kGroupThreads = 128;
inline constexpr std::uint32_t kWarpThreads = 32;

/// The line of a call, filled in by the compiler.
struct Here {
  explicit Here(const char* caller_file = __builtin_FILE(), std::uint32_t caller_line = __builtin_LINE())
      : file(caller_file), line(caller_line) {}
  const char* file;
  std::uint32_t line;
};

/// A rectangle of an array in shared memory.
struct Shared {
  std::uint32_t array = UINT32_MAX;
  std::uint32_t stage = 0;
  std::uint32_t first_row = 0;
  std::uint32_t rows = 0;
  std::uint32_t first_byte = 0;
  std::uint32_t bytes = 0;  ///< In each row.

  Shared operator[](std::uint32_t index) const { return {array, index, first_row, rows, first_byte, bytes}; }
  Shared row_range(std::uint32_t first, std::uint32_t count) const {
    return {array, stage, first_row + first, count, first_byte, bytes};
  }
  Shared byte_range(std::uint32_t first, std::uint32_t count) const {
    return {array, stage, first_row, rows, first_byte + first, count};
  }
};

/// An mbarrier or a named barrier.
struct Barrier {
  std::uint32_t array = UINT32_MAX;
  std::uint32_t stage = 0;

  Barrier operator[](std::uint32_t index) const { return {array, index}; }
};

/// Each has its size as its value. A conversion to e4m3, the 8-bit float, saturates at 448.
enum class Element : std::uint8_t { kE4m3 = 1, kBf16 = 2, kFloat = 4 };
constexpr std::uint32_t bytes_of(Element element) { return static_cast<std::uint32_t>(element); }

/// How shared memory holds the right operand of a product: a row for each n, as K is, or for each k, as V is.
enum class Operand : std::uint8_t { kRowPerN, kRowPerK };
enum class Sum : std::uint8_t { kAfresh, kAccumulate };

/// A tile of floats in a warp group's registers. One with a single column holds a value for each row.
struct Fragment {
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  /// Rows past these are padding: they take their time, but their values are not worked out.
  std::uint32_t live_rows = 0;
  std::vector<float> values;  ///< The live rows; empty in a timing-only run.

  /// The simulator's record of the fragment, which kernels leave alone.
  struct {
    std::uint64_t loaded_at = 0;     ///< The cycle in which its last load arrives.
    std::uint32_t sum_of = 0;        ///< The wgmma that last wrote it, counted from 1.
    std::uint32_t operand_of = 0;    ///< The wgmma that last read it.
    std::uint32_t product_site = 0;  ///< The line of the later of those two.
    std::uint32_t nan_origin = 0;    ///< Where its NaN was made; 0 if it has none.
  } history;

  float& at(std::uint32_t row, std::uint32_t column = 0) { return values[std::size_t{row} * columns + column]; }
  float at(std::uint32_t row, std::uint32_t column = 0) const { return values[std::size_t{row} * columns + column]; }
};

/// Instructions that each warp of a group executes, by pipe. All but `scalar` are taken as independent of each other.
struct Instructions {
  double fma = 0;         ///< Float multiply and add, packed 16-bit arithmetic.
  double alu = 0;         ///< Compare, select, maximum, convert, integer and logic.
  double special = 0;     ///< exp2, reciprocal, logarithm, sine.
  double memory = 0;      ///< Loads, stores and shuffles.
  double wavefronts = 0;  ///< The passes through shared memory and L1 that `memory` takes.
  double mma = 0;         ///< mma.sync of 16x8x16.
  double scalar = 0;      ///< A chain in which each waits for the one before: addresses, loop control.

  Instructions operator*(double times) const {
    return {fma * times, alu * times, special * times, memory * times, wavefronts * times, mma * times, scalar * times};
  }
  Instructions operator+(const Instructions& more) const {
    return {
        fma + more.fma, alu + more.alu,      special + more.special, memory + more.memory, wavefronts + more.wavefronts,
        mma + more.mma, scalar + more.scalar};
  }
};

}  // namespace attnsim::gpu
