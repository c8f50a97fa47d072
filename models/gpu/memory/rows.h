// Places and tiles in global memory, as kernels name them.
#pragma once

#include <cstdint>
#include <span>

namespace attnsim::gpu {

/// A place in global memory. It names its buffer, so an access that runs into the next buffer is caught.
struct Global {
  std::uint32_t buffer = UINT32_MAX;
  std::int64_t offset = 0;  ///< In bytes.

  Global operator+(std::int64_t bytes) const { return {buffer, offset + bytes}; }
};

/// The rows of a tile in global memory: evenly spaced, or else each at `first` plus its entry of `offsets`.
struct Rows {
  Global first;
  std::uint32_t count = 0;
  std::uint32_t bytes = 0;  ///< In each row.
  std::int64_t stride = 0;
  std::span<const std::int64_t> offsets;

  std::int64_t offset_of(std::uint32_t row) const {
    return first.offset + (offsets.empty() ? row * stride : offsets[row]);
  }
  /// How many rows, from `row` on, are evenly spaced.
  std::uint32_t evenly_spaced_from(std::uint32_t row) const {
    if (offsets.empty() || count - row <= 2) return count - row;
    std::uint32_t end = row + 2;
    while (end < count && offsets[end] - offsets[end - 1] == offsets[row + 1] - offsets[row]) ++end;
    return end - row;
  }
};

inline Rows gathered(Global base, std::span<const std::int64_t> offsets, std::uint32_t bytes) {
  return {base, static_cast<std::uint32_t>(offsets.size()), bytes, 0, offsets};
}

/// What a copy does with the part of its target that its rows do not cover.
enum class Rest : std::uint8_t { kZero, kKeep };

}  // namespace attnsim::gpu
