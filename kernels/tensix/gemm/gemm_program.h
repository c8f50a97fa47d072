// Lays a matrix product out over the grid. `gemm` runs one, and `layer` one for each projection.
#pragma once

#include <optional>

#include "kernels/tensix/gemm/device/gemm_layout.h"
#include "kernels/tensix/plan.h"
#include "kernels/workloads/gemm/gemm_workload.h"

namespace attnsim {

enum class GemmForm : std::uint8_t {
  kStream,       ///< Each core reads its own columns of the weights, and one multicasts the activations to all.
  kBlock,        ///< Each core owns a block of the result. Both operands are multicast, along rows and along columns.
  kDramSharded,  ///< Each DRAM bank holds some columns of the weights, and a core beside it reads them in large pieces.
  kPairs,        ///< One processor reads both operands, for one tile of the result at a time.
};

/// A matrix of tiles, row by row, a tile to a page, interleaved over the DRAM banks or over the L1 of all cores.
struct TiledOperand {
  std::uint32_t address = 0;
  std::uint32_t across = 0;  ///< In tiles.
  bool in_l1 = false;
};

struct GemmOptions {
  std::optional<GemmForm> form;    ///< By default, kStream while there are fewer rows of tiles than of cores.
  std::uint32_t depth = 0;         ///< Tiles of k in a block; 0 chooses.
  std::uint32_t splits = 0;        ///< Blocks that a core's share of the result is cut into, each way; 0 chooses.
  bool sharded = false;            ///< Each core has its own block of the activations and of the result in its L1.
  bool interleaved_in_l1 = false;  ///< `left_buffers` and `build` deal the tiles of those two over the L1 of all cores.
  std::uint32_t readers_per_bank = 1;     ///< For kDramSharded.
  std::uint32_t l1_kept_bytes = 0;        ///< As in tensix::Program.
  DataFormat format = DataFormat::kBf16;  ///< Of the activations and the result.
  WeightStorage storage;
  tensix::ComputeConfig compute;
  bool takes_own_parts = false;  ///< The keys `reader`, `compute` and `writer` apply.
};

DataFormat weight_format(const WeightStorage& storage);
/// Of a product in bf16 whose sums are rounded that many times.
double product_tolerance(Fidelity fidelity, std::uint32_t roundings);

class GemmProgram {
 public:
  /// `weights` are [k, n], and `bias` is [1, n]. Throws InputError.
  GemmProgram(const TensixPlanContext& context, const GemmOptions& options, std::uint32_t m, Matrix weights,
              std::optional<Matrix> bias = std::nullopt);

  /// The activations, as `build` expects them.
  std::vector<tensix::Buffer> left_buffers(const Matrix& activations) const;
  /// Adds the weights, the buffer "result" unless it is sharded, and the kernels. `program` must already hold the
  /// activations, and nothing else.
  void build(tensix::Program& program) const;
  /// The same between operands that `program` already holds.
  void build_between(tensix::Program& program, const TiledOperand& left, const TiledOperand& result) const;

  /// The buffer and the page that hold a tile of the result after the run.
  std::pair<tensix::Buffer, std::uint64_t> locate_result(const tensix::Program& program, std::uint32_t row,
                                                         std::uint32_t column) const;
  /// The most times that a sum is rounded to bf16.
  std::uint32_t roundings() const;
  GemmForm form() const { return form_; }
  std::string describe() const;

 private:
  void deal_rectangle(tensix::CoreCoord corner);
  void deal_shards(const tensix::Cores& grid);
  void deal_columns(std::uint32_t width, std::uint32_t height);
  void deal_blocks(std::uint32_t width, std::uint32_t height);
  void choose_blocks();
  void cut_share(std::uint32_t row_blocks, std::uint32_t column_blocks);
  void choose_dst_section();
  bool stays_in_dst() const { return shape_.dst_rows * shape_.dst_columns == shape_.rows * shape_.columns; }
  void add_circular_buffers(tensix::Program& program) const;
  std::uint64_t l1_bytes() const;
  std::uint32_t dst_slots() const;
  tensix::Buffer weight_buffer() const;
  tensix::Buffer shard_buffer() const;
  /// Adds all but the two operands and the kernels.
  void add_storage(tensix::Program& program) const;
  void add_kernels(tensix::Program& program, const TiledOperand& left, const TiledOperand& result) const;
  std::vector<std::uint32_t> arguments_of(tensix::CoreCoord core) const;

  const TensixPlanContext& context_;
  GemmOptions options_;
  Matrix weights_;
  std::optional<Matrix> bias_;
  gemm::Shape shape_;
  GemmForm form_ = GemmForm::kStream;
  tensix::CoreCoord last_core_;  ///< The cores in use are the rectangle up to here, unless the form is kDramSharded.
  tensix::Cores cores_;
  std::uint32_t share_rows_ = 0;  ///< Of the result, on one core.
  std::uint32_t share_columns_ = 0;
  std::uint32_t real_columns_ = 0;  ///< Of a block; `shape_.columns` may pad them.
};

}  // namespace attnsim
