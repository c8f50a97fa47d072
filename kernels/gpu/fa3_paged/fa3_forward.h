// What the producer and the consumers of FlashAttention-3's main kernel share.
#pragma once

#include "kernels/gpu/fa3_paged/fa3_work.h"

namespace attnsim::fa3 {

/// Instructions of the parts that are not tile operations, estimated from the source. The entry also sets up
/// the barriers and hands registers over; its length is fitted to the rows with several waves of CTAs.
inline constexpr gpu::Instructions kKernelEntry = {.alu = 100, .scalar = 240};
inline constexpr gpu::Instructions kTileSetup = {.alu = 60, .scalar = 60};
inline constexpr gpu::Instructions kLoopStep = {.alu = 10, .scalar = 10};

/// A ring of stages. The producer waits for `empty` and signals `full`; the consumers do the reverse.
struct Pipeline {
  gpu::Shared blocks;
  gpu::Barrier full;
  gpu::Barrier empty;
};

/// The nth block that goes through a pipeline.
struct Slot {
  std::uint32_t stage;
  std::uint32_t parity;
};

struct Forward : Problem {
  std::uint64_t ctas = 0;
  gpu::Shared query;         ///< With `v_is_k`, this and `keys` hold only the columns past the values.
  gpu::Shared latent_query;  ///< With `v_is_k`: the other columns.
  gpu::Shared weights;
  gpu::Shared factors;  ///< What the first of two column halves tells the second, beside the weights.
  gpu::Shared next_tile;
  Pipeline keys;
  Pipeline values;
  /// wgmma wants a row of e4m3 for each column of V, so the producer loads V here, and transposes it into `values`.
  Pipeline untransposed;
  gpu::Barrier query_full;
  gpu::Barrier query_empty;
  gpu::Barrier output_stored;  ///< The output is staged where V is.
  gpu::Barrier turn;           ///< Of each consumer, at the tensor cores.
  gpu::Barrier epilogue;
  gpu::Barrier appended;
  gpu::Barrier tile_full;
  gpu::Barrier tile_empty;
  gpu::Barrier weights_full;
  gpu::Barrier weights_empty;
  gpu::Barrier transposed;

  const Pipeline& loaded_values() const { return config.fp8 ? untransposed : values; }
  /// With TMA one thread of a group signals; with cp.async they all do.
  std::uint32_t signallers() const { return config.tma ? 1 : gpu::kGroupThreads; }
  Slot slot(std::uint32_t use) const { return {use % config.stages, use / config.stages % 2}; }
  bool is_dynamic() const { return config.scheduler == Scheduler::kDynamicPersistent; }
  /// The rows of the cache that hold some positions. Only pages need the table.
  gpu::Task find_rows(gpu::WarpGroup& group, const WorkTile& tile, std::uint32_t first, std::uint32_t count,
                      std::vector<std::int64_t>& rows) const;
};

gpu::Task produce(gpu::WarpGroup& group, const Forward& kernel);
gpu::Task consume(gpu::WarpGroup& group, const Forward& kernel);

}  // namespace attnsim::fa3
