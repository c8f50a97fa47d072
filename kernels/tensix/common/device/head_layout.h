// Where flash_decode keeps each head in its queries and its output. For the host and for device code.
#pragma once

#include <cstdint>

namespace flash {

/// Query heads are the rows of tiles. A tile holds as many whole groups as fit, or one slice of a larger group.
struct HeadLayout {
  static constexpr std::uint32_t kRows = 32;
  struct Place {
    std::uint32_t tile_row;  ///< Within a sequence.
    std::uint32_t row;       ///< Within those tiles.
  };

  std::uint32_t group;
  std::uint32_t kv_heads;

  std::uint32_t slices() const { return (group + kRows - 1) / kRows; }
  std::uint32_t groups_in_tile() const { return group < kRows ? kRows / group : 1; }
  std::uint32_t tile_rows() const { return (kv_heads + groups_in_tile() - 1) / groups_in_tile() * slices(); }
  Place place(std::uint32_t head) const {
    const std::uint32_t kv_head = head / group;
    return {kv_head / groups_in_tile() * slices() + head % group / kRows,
            kv_head % groups_in_tile() * group + head % group % kRows};
  }
};

}  // namespace flash
