// The producer warp group: for each step of k it fills a stage with weights, activations and any scales.
#include <algorithm>
#include <vector>

#include "kernels/gpu/gemm/gemm_kernel.h"
#include "models/gpu/sm/copy_limits.h"

namespace attnsim::gemm {
namespace {

/// One step's part of `rows`, which are whole rows of k.
gpu::Rows step_of(gpu::Rows rows, std::uint32_t step, std::uint32_t width) {
  rows.first = rows.first + std::int64_t{step} * width;
  rows.bytes = std::min(width, rows.bytes - step * width);
  return rows;
}

class Producer {
 public:
  Producer(gpu::WarpGroup& group, const Pipeline& kernel)
      : group_(group), kernel_(kernel), tiling_(kernel.tiling), weights_(kernel.weights), format_(weights_.format) {
    for (const gpu::Shared& part : {kernel.staged_weights, kernel.staged_scales, kernel.staged_zeros})
      tma_bytes_ += part.rows * part.bytes;
    if (!kernel.gathers()) tma_bytes_ += kernel.staged_activations.rows * kernel.staged_activations.bytes;
  }

  gpu::Task run() {
    const std::vector<Piece> pieces = tiling_.pieces(group_.cta());
    group_.issue(kEntry);
    co_await group_.sync_threads();
    std::uint32_t use = 0;
    for (const Piece& piece : pieces) {
      group_.issue(kNextPiece);
      co_await begin(piece);
      for (std::uint32_t step = piece.first_step; step < piece.end_step; ++step, ++use) {
        co_await group_.wait(kernel_.empty[use % tiling_.stages], (use / tiling_.stages + 1) % 2);
        co_await load_step(step, use % tiling_.stages);
      }
    }
  }

 private:
  gpu::Task begin(const Piece& piece) {
    const Problem& problem = kernel_.problems[piece.problem];
    const std::uint32_t size = bytes_of(kernel_.input.element);
    const std::uint32_t tokens = std::min(tiling_.tile_m, tiling_.shape.rows_of(piece.problem) - piece.first_m);
    const std::uint32_t row_bytes = format_.input_columns(weights_.k) * size;
    matrix_ = problem.matrix;
    first_n_ = piece.first_n;
    outputs_ = std::min(tiling_.tile_n, weights_.padded_n() - piece.first_n);
    if (kernel_.gathers()) {
      co_await kernel_.find_rows(group_, RowList::kInput, piece, piece.first_m, tokens, offsets_);
      activations_ = gathered(kernel_.input.at(0, problem.input_column), offsets_, row_bytes);
    } else {
      activations_ = {kernel_.input.at(piece.first_m, problem.input_column), tokens, row_bytes,
                      std::int64_t{kernel_.input.pitch} * size};
    }
  }

  gpu::Rows weights_at(std::uint32_t step) const {
    const gpu::Global matrix = weights_.values + matrix_ * weights_.matrix_bytes();
    const std::uint32_t width = kernel_.staged_weights.bytes;
    if (format_.prepacked) {
      const auto start = static_cast<std::int64_t>(PackedLayout().offset(first_n_, step * kTileK, weights_.padded_n()));
      return {matrix + start * format_.bits / 8, format_.bytes_of(outputs_ * kTileK) / width, width, width};
    }
    const std::uint32_t pitch = format_.bytes_of(weights_.padded_k());
    return step_of({matrix + std::int64_t{first_n_} * pitch, outputs_, pitch, pitch}, step, width);
  }

  gpu::Rows scales_at(gpu::Global table, std::uint32_t step) const {
    const std::int64_t size = format_.scale_bytes();
    const std::int64_t row = std::int64_t{matrix_} * weights_.groups() + format_.group_of(step * kTileK);
    return {table + (row * weights_.padded_n() + first_n_) * size, format_.groups_in_stage(),
            outputs_ * format_.scale_bytes(), weights_.padded_n() * size};
  }

  gpu::Task load_step(std::uint32_t step, std::uint32_t stage) {
    const gpu::Barrier full = kernel_.full[stage];
    co_await group_.arrive_expecting(full, tma_bytes_);

    // Prepacked weights are contiguous. Others take a copy for each box.
    const gpu::Rows weights = weights_at(step);
    const gpu::Shared target = kernel_.staged_weights[stage];
    const std::uint32_t box_rows = format_.prepacked ? target.rows : gpu::kMostBoxRows;
    for (std::uint32_t row = 0; row < target.rows; row += box_rows) {
      const gpu::Rows box = {weights.first + row * weights.stride,
                             std::min(box_rows, weights.count - std::min(weights.count, row)), weights.bytes,
                             weights.stride};
      co_await group_.tma_multicast(target.row_range(row, std::min(box_rows, target.rows - row)), box, full,
                                    tiling_.cluster_m);
    }

    const gpu::Rows activations = step_of(activations_, step, kernel_.staged_activations.bytes);
    if (kernel_.gathers()) {
      co_await group_.cp_async(kernel_.staged_activations[stage], activations);
      co_await group_.arrive_after_copies(full);
    } else {
      co_await group_.tma_multicast(kernel_.staged_activations[stage], activations, full, tiling_.cluster_n);
    }

    if (format_.converted()) co_await group_.tma(kernel_.staged_scales[stage], scales_at(weights_.scales, step), full);
    if (format_.zero_points) co_await group_.tma(kernel_.staged_zeros[stage], scales_at(weights_.zeros, step), full);
  }

  gpu::WarpGroup& group_;
  const Pipeline& kernel_;
  const Tiling& tiling_;
  const StoredWeights& weights_;
  const WeightFormat& format_;
  std::uint32_t tma_bytes_ = 0;  ///< In a stage.
  // The rest is of the present piece.
  std::uint32_t matrix_ = 0;
  std::uint32_t first_n_ = 0;
  std::uint32_t outputs_ = 0;
  gpu::Rows activations_;
  std::vector<std::int64_t> offsets_;
};

}  // namespace

gpu::Task produce(gpu::WarpGroup& group, const Pipeline& kernel) {
  Producer producer(group, kernel);
  co_await producer.run();
}

}  // namespace attnsim::gemm
