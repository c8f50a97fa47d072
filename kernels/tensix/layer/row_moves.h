// Stages that only move rows of tiles: to split and join heads, and to group tokens by expert.
#pragma once

#include <string>
#include <vector>

#include "kernels/tensix/layer/stage_list.h"

namespace attnsim {

/// Some rows of consecutive tiles.
struct RowMove {
  struct Place {
    std::uint32_t page;  ///< Of the first tile.
    std::uint32_t row;   ///< Within it.
  };

  Place from;
  Place to;
  std::uint32_t tiles;
  std::uint32_t rows = 1;
  std::uint32_t source = 0;  ///< Which of the stage's sources.
};

/// The buffers hold bf16 tiles, one to a page. Those of the sources are equally high.
void move_rows(StageList& stages, std::string name, const std::vector<tensix::Buffer>& sources,
               const tensix::Buffer& target, std::vector<RowMove> moves);

/// A copy of `input` in another order. It has `copies` neighbouring rows for each of the input's.
TiledActivation reorder_rows(StageList& stages, std::string name, const TiledActivation& input,
                             const std::shared_ptr<const RowOrder>& order, std::uint32_t copies = 1);

}  // namespace attnsim
