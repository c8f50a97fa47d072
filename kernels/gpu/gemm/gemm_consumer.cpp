// A consumer warp group: it sums its share of a tile's rows over k, and stores them or passes them on.
#include <algorithm>
#include <optional>
#include <vector>

#include "kernels/gpu/gemm/weight_converter.h"

namespace attnsim::gemm {
namespace {

using gpu::Fragment;

/// A link of a chain has a fence and two barriers beside its loads and stores. Fitted to machete_w4a16.
constexpr double kLinkCycles = 1700;
/// For each value, on its way through shared memory to be stored in rows.
constexpr gpu::Instructions kStaging = {.memory = 1.0 / 8, .wavefronts = 1.0 / 2};

class Consumer {
 public:
  Consumer(gpu::WarpGroup& group, const Pipeline& kernel)
      : group_(group), kernel_(kernel), tiling_(kernel.tiling), rank_(group.index() - 1) {
    const bool by_tokens = tiling_.tokens_are_rows();
    const std::uint32_t rows = (by_tokens ? tiling_.tile_m : tiling_.tile_n) / tiling_.consumers;
    sums_ = group.fragment(rows, by_tokens ? tiling_.tile_n : tiling_.tile_m, rows);
    bias_ = group.fragment(1, tiling_.tile_n, 1);
    weight_scale_ = group.fragment(1, 1, 1);
    if (kernel.weights.format.converted()) converter_.emplace(group, kernel);
  }

  gpu::Task run() {
    const std::vector<Piece> pieces = tiling_.pieces(group_.cta());
    group_.issue(kEntry);
    co_await group_.sync_threads();
    for (const Piece& piece : pieces) {
      group_.issue(kNextPiece);
      co_await prepare_epilogue(piece);
      const gpu::Task products = converter_ ? convert_and_multiply(piece) : multiply(piece);
      co_await products;
      if (&piece == &pieces.back() && tiling_.splits > 1) co_await group_.allow_next_launch();
      if (tiling_.splits == 1 && piece.first_step > 0) co_await add_earlier_sums(piece);
      if (tiling_.splits == 1 && piece.end_step < tiling_.steps()) {
        co_await pass_sums_on(piece);
      } else {
        co_await store_tile(piece);
      }
    }
  }

 private:
  /// Where a part of a tile starts in its problem's result, and its rows that exist.
  struct Corner {
    std::uint32_t m;
    std::uint32_t tokens;
    std::uint32_t n;
  };

  std::uint32_t stage() const { return uses_ % tiling_.stages; }
  gpu::Task wait_for_stage() { return group_.wait(kernel_.full[stage()], uses_ / tiling_.stages % 2); }
  static gpu::Sum mode(const Piece& piece, std::uint32_t step) {
    return step == piece.first_step ? gpu::Sum::kAfresh : gpu::Sum::kAccumulate;
  }

  /// Of split sums, the first gets the bias.
  bool adds_bias(const Piece& piece) const { return kernel_.bias && (tiling_.splits == 1 || piece.slot == 0); }

  /// Starts the loads that the epilogue needs, so that the products hide them.
  gpu::Task prepare_epilogue(const Piece& piece) {
    const std::uint32_t matrix = kernel_.problems[piece.problem].matrix;
    if (kernel_.weights.format.is_fp8()) {
      const gpu::Rows scale = {kernel_.weights.scales + std::int64_t{4} * matrix, 1, 4};
      co_await group_.load(weight_scale_, scale, gpu::Element::kFloat);
    }
    if (kernel_.bias && adds_bias(piece))
      co_await group_.load(bias_, kernel_.bias->run(matrix, piece.first_n, tiling_.tile_n), gpu::Element::kBf16);
  }

  /// A stage is released one step late, so that a wgmma is always under way.
  gpu::Task multiply(const Piece& piece) {
    gpu::Shared left = kernel_.staged_weights;
    gpu::Shared right = kernel_.staged_activations;
    if (tiling_.tokens_are_rows()) std::swap(left, right);
    left = left.row_range(rank_ * sums_.rows, sums_.rows);
    for (std::uint32_t step = piece.first_step; step < piece.end_step; ++step, ++uses_) {
      co_await wait_for_stage();
      co_await group_.wgmma(sums_, left[stage()], right[stage()], gpu::Operand::kRowPerN, mode(piece, step));
      co_await group_.wait_wgmma(1);
      if (step > piece.first_step) co_await group_.arrive(kernel_.empty[(uses_ - 1) % tiling_.stages], 1);
    }
    co_await group_.wait_wgmma(0);
    co_await group_.arrive(kernel_.empty[(uses_ - 1) % tiling_.stages], 1);
  }

  /// The weights' registers belong to the wgmma until it ends, so it overlaps only the other consumer's conversion.
  gpu::Task convert_and_multiply(const Piece& piece) {
    for (std::uint32_t step = piece.first_step; step < piece.end_step; ++step, ++uses_) {
      co_await wait_for_stage();
      co_await converter_->convert(stage());
      co_await group_.wgmma(sums_, converter_->weights(), kernel_.staged_activations[stage()], gpu::Operand::kRowPerN,
                            mode(piece, step));
      co_await group_.wait_wgmma(0);
      co_await group_.arrive(kernel_.empty[stage()], 1);
    }
  }

  gpu::Global lock(const Piece& piece) const {
    return kernel_.steps_summed + 4 * (std::int64_t{piece.slot} * tiling_.consumers + rank_);
  }
  gpu::Rows workspace(const Piece& piece) const {
    const std::uint32_t pitch = 4 * sums_.columns;
    return {kernel_.partial_sums + (std::int64_t{piece.slot} * tiling_.consumers + rank_) * sums_.rows * pitch,
            sums_.rows, pitch, pitch};
  }

  gpu::Task add_earlier_sums(const Piece& piece) {
    Fragment earlier = group_.fragment(sums_.rows, sums_.columns, sums_.rows);
    co_await group_.wait_for_counter(lock(piece), static_cast<std::int32_t>(piece.first_step));
    co_await group_.load(earlier, workspace(piece), gpu::Element::kFloat);
    group_.map(
        sums_, {.fma = 1},
        [&](std::uint32_t row, std::uint32_t column, float sum) { return earlier.at(row, column) + sum; }, &earlier);
  }

  gpu::Task pass_sums_on(const Piece& piece) {
    std::int32_t before = 0;
    co_await group_.store(workspace(piece), sums_, gpu::Element::kFloat);
    group_.stall(kLinkCycles);
    co_await group_.atomic_add(lock(piece), static_cast<std::int32_t>(piece.end_step - piece.first_step), before);
  }

  gpu::Task store_tile(const Piece& piece) {
    const std::uint32_t first_m = piece.first_m + (tiling_.tokens_are_rows() ? rank_ * sums_.rows : 0);
    const std::uint32_t end_m = tiling_.shape.rows_of(piece.problem);
    if (first_m >= end_m) co_return;
    const std::uint32_t tokens = std::min(tiling_.tokens_are_rows() ? sums_.rows : sums_.columns, end_m - first_m);
    if (kernel_.gathers()) co_await kernel_.find_rows(group_, RowList::kResult, piece, first_m, tokens, row_offsets_);
    if (tiling_.tokens_are_rows()) {
      co_await store_rows(piece, {first_m, tokens, piece.first_n}, sums_);
      co_return;
    }
    Fragment turned = group_.fragment(tiling_.tile_m, kStepRows, tiling_.tile_m);
    const std::uint32_t parts = sums_.rows / kStepRows;
    for (std::uint32_t part = 0; part < parts; ++part) {
      const std::uint32_t place = converter_ ? part * tiling_.consumers + rank_ : rank_ * parts + part;
      group_.map(
          turned, kStaging,
          [&](std::uint32_t m, std::uint32_t n, float /*old*/) { return sums_.at(part * kStepRows + n, m); }, &sums_);
      co_await store_rows(piece, {first_m, tokens, piece.first_n + place * kStepRows}, turned);
    }
  }

  /// `tile` has a row for each m. What lies outside the result is left out.
  gpu::Task store_rows(const Piece& piece, Corner corner, Fragment& tile) {
    const Shape& shape = tiling_.shape;
    if (corner.n >= shape.n) co_return;
    scale_and_add_bias(piece, corner.n - piece.first_n, tile);
    const std::uint32_t columns = std::min(tile.columns, shape.n - corner.n);
    const std::uint32_t column = kernel_.problems[piece.problem].result_column + corner.n;
    const DeviceMatrix& result = kernel_.result;
    gpu::Rows rows = {result.at(corner.m, column), corner.tokens, 2 * columns, std::int64_t{2} * result.pitch};
    if (kernel_.gathers()) rows = gathered(result.at(0, column), row_offsets_, 2 * columns);
    if (tiling_.splits > 1) {
      const std::int64_t row = std::int64_t{piece.slot} * shape.m + corner.m;
      rows = {kernel_.partial_sums + 4 * (row * shape.n + corner.n), corner.tokens, 4 * columns,
              std::int64_t{4} * shape.n};
    }
    co_await group_.store(rows, tile, tiling_.splits > 1 ? gpu::Element::kFloat : gpu::Element::kBf16);
  }

  /// `tile` starts at column `first` of its piece.
  void scale_and_add_bias(const Piece& piece, std::uint32_t first, Fragment& tile) {
    if (kernel_.weights.format.is_fp8()) {
      group_.map(
          tile, {.fma = 1}, [&](auto, auto, float sum) { return sum * (weight_scale_.at(0) * kernel_.input_scale); },
          &weight_scale_);
    }
    if (adds_bias(piece)) {
      group_.map(
          tile, {.fma = 1}, [&](auto, std::uint32_t n, float sum) { return sum + bias_.at(0, first + n); }, &bias_);
    }
  }

  gpu::WarpGroup& group_;
  const Pipeline& kernel_;
  const Tiling& tiling_;
  std::uint32_t rank_;
  Fragment sums_;
  Fragment bias_;
  Fragment weight_scale_;
  std::vector<std::int64_t> row_offsets_;
  std::optional<Converter> converter_;
  std::uint32_t uses_ = 0;
};

}  // namespace

gpu::Task consume(gpu::WarpGroup& group, const Pipeline& kernel) {
  Consumer consumer(group, kernel);
  co_await consumer.run();
}

}  // namespace attnsim::gemm
