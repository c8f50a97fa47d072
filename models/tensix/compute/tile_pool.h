#pragma once

#include <deque>
#include <vector>

#include "models/common/numbers/tile.h"

namespace attnsim::tensix {

/// Room for the Src and Dst registers that are in use. All cores share it, so that it stays in the host's cache.
class TilePool {
 public:
  /// It holds whatever it held before.
  Tile* take() {
    if (spare_.empty()) return &tiles_.emplace_back();
    Tile* tile = spare_.back();
    spare_.pop_back();
    return tile;
  }
  void give_back(Tile* tile) { spare_.push_back(tile); }

 private:
  std::deque<Tile> tiles_;
  std::vector<Tile*> spare_;
};

}  // namespace attnsim::tensix
