// A stage of many products that have the same shape and each their own weights: one for each expert, or for each head.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/tensix/layer/stage_list.h"

namespace attnsim {

struct WeightGroup {
  Matrix weights;  ///< Padded as the input's and the result's heads are.
  std::optional<Matrix> bias;
  std::uint32_t first_row = 0;  ///< As they lie, in the input and in the result.
  std::uint32_t rows = 0;
  std::uint32_t input_column = 0;  ///< Its first column of tiles.
  std::uint32_t result_column = 0;
};

struct GroupedOperands {
  TiledActivation input;
  TiledActivation result;
  std::vector<WeightGroup> groups;
  DataFormat weight_format = DataFormat::kBf16;
  tensix::ComputeConfig compute;
};

void add_grouped_product(StageList& stages, const std::string& name, const GroupedOperands& operands);

/// The rows of all the choices, sorted by expert. Experts share rows of tiles, but none crosses into another without
/// need.
struct ExpertRows {
  struct Run {
    std::uint32_t expert;
    std::uint32_t first_row;
    std::uint32_t rows;
  };

  explicit ExpertRows(const ops::Routing& routing);

  std::vector<Run> runs;  ///< For each expert that a token reaches.
  std::shared_ptr<const RowOrder> order;
};

}  // namespace attnsim
