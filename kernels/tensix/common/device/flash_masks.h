// Device code: the masks of a flash kernel. A tile of scores gets the sum of two, one for each edge of what it sees.
#pragma once

#include "attnsim/common/flash_layout.h"

namespace flash {

/// The line between keys that are seen and keys that are not.
struct Edge {
  int32_t key;  ///< The first key past the line, for the first query.
  uint32_t slope;
  MaskTile before;
  MaskTile crossed;
  MaskTile after;

  uint32_t phase() const { return key & 31; }
  uint32_t tiles_crossed() const { return slope != 0 && phase() > 1 ? 2 : 1; }

  uint32_t mask_for(uint32_t query_tile, uint32_t key_tile) const {
    const int32_t distance = static_cast<int32_t>(key_tile - slope * query_tile) - (key >> 5);
    if (distance < 0) return before;
    return static_cast<uint32_t>(distance) < tiles_crossed() ? crossed + distance : after;
  }
};

inline Edge start_edge(const Shape& shape, const Job& job) {
  return {job.start_key, shape.start_slope, kHidden, kStartEdge, kVisible};
}

inline Edge end_edge(const Shape& shape, const Job& job) {
  return {job.end_key, shape.end_slope, kVisible, kEndEdge, kHidden};
}

}  // namespace flash
