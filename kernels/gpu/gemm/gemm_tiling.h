// The host's choices for a product: the tile, its stages, and which CTA does which part.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/gpu/gemm/weight_format.h"
#include "models/gpu/spec.h"

namespace attnsim::gemm {

struct Shape {
  std::uint32_t m = 0;  ///< Of several problems, the most.
  std::uint32_t n = 0;
  std::uint32_t k = 0;
  std::vector<std::uint32_t> problem_rows;  ///< Empty for one plain product.
  bool may_split = true;                    ///< The launch that adds splits up takes one dense result.

  bool is_grouped() const { return !problem_rows.empty(); }
  std::uint32_t problems() const { return is_grouped() ? problem_rows.size() : 1; }
  std::uint32_t rows_of(std::uint32_t problem) const { return is_grouped() ? problem_rows[problem] : m; }
};

enum class Scheduler : std::uint8_t { kWholeTiles, kStreamK, kOwnChoice };

/// What the keys of `tiling_keys` ask for. 0 leaves the choice to the kernel.
struct TilingChoices {
  std::uint32_t block_m = 0;
  std::uint32_t block_n = 0;
  std::uint32_t stages = 0;
  std::uint32_t cluster = 0;
  std::uint32_t splits = 0;
  Scheduler scheduler = Scheduler::kOwnChoice;

  static TilingChoices from(Settings& settings);
};

/// A range of k tiles of one tile of the result.
struct Piece {
  std::uint32_t problem = 0;
  std::uint32_t first_m = 0;
  std::uint32_t first_n = 0;
  std::uint32_t first_step = 0;
  std::uint32_t end_step = 0;
  /// Where its partial sums go: the split, or in a chain the tile's place in the workspace.
  std::uint32_t slot = 0;
};

struct Tiling {
  Shape shape;
  std::uint32_t tile_m = 0;
  std::uint32_t tile_n = 0;
  std::uint32_t tile_k = 0;
  std::uint32_t stages = 0;
  std::uint32_t consumers = 0;
  std::uint32_t cluster_m = 1;  ///< So many neighbouring tiles along m share their weights.
  std::uint32_t cluster_n = 1;  ///< And along n, their activations.
  std::uint32_t ctas = 0;
  /// Each tile is cut into so many equal parts of k, which a second launch adds up.
  std::uint32_t splits = 1;
  /// Or so many tiles of clusters are dealt evenly to `chain_units` clusters, which add up their sums in turn.
  std::uint32_t chained_tiles = 0;
  std::uint32_t chain_units = 0;

  /// Throws InputError.
  static Tiling choose(const Shape& shape, const WeightFormat& format, const TilingChoices& choices,
                       const gpu::ChipSpec& chip);

  std::uint32_t steps() const;
  std::uint32_t cluster() const { return cluster_m * cluster_n; }
  /// Of the tiles of whole clusters.
  std::uint64_t cluster_tiles() const;
  /// wgmma's rows come in 64s. The weights are its rows unless their tile does not allow it.
  bool tokens_are_rows() const { return tile_n % kStepRows != 0; }
  /// In the order in which the CTA does them.
  std::vector<Piece> pieces(std::uint32_t cta) const;
  std::string describe() const;
};

std::vector<Key> tiling_keys();

}  // namespace attnsim::gemm
