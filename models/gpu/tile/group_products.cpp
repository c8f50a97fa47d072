// wgmma and mma.sync.
#include "models/common/numbers/math/bf16_product.h"
#include "models/common/numbers/math/row_math.h"
#include "models/gpu/tile/group.h"

namespace attnsim::gpu {
namespace {

constexpr std::uint32_t kStepDepth = TensorUnit::kDepth;
constexpr std::uint32_t kBf16Bytes = 2;
constexpr const char* kLeftShape = "the left operand must have the sum's rows, and the right operand's depth";

}  // namespace

std::uint32_t Group::begin_product(const Fragment& sum, Shared right, Operand layout) {
  const bool row_per_n = layout == Operand::kRowPerN;
  const std::uint32_t depth = row_per_n ? right.bytes / kBf16Bytes : right.rows;
  require(sum.columns == (row_per_n ? right.rows : right.bytes / kBf16Bytes),
          "the sum must have as many columns as the right operand");
  require(depth % kStepDepth == 0 && sum.rows % kStepDepth == 0 && sum.columns % (row_per_n ? 8 : kStepDepth) == 0,
          "a product's rows, depth and columns are multiples of 16 (columns of 8, with a row for each)");
  cta_.sm.tensor.count_flops(2.0 * sum.live_rows * sum.columns * depth);
  return depth;
}

void Group::multiply(Fragment& sum, const Fragment& left, Shared right, Operand layout, Sum mode) {
  if (sum.values.empty()) return;
  require(left.live_rows >= sum.live_rows, "the left operand has fewer live rows than the sum");
  if (mode == Sum::kAfresh) std::ranges::fill(sum.values, 0.0F);
  const Bf16Matrix matrix = {cta_.shared.bytes(right).data(), cta_.shared.pitch(right), right.rows,
                             right.bytes / kBf16Bytes};
  const auto factors = std::span(left.values).first(std::size_t{sum.live_rows} * left.columns);
  (layout == Operand::kRowPerN ? add_product_with_transpose : add_product)(factors, matrix, sum.values);
  Fragment stored;
  stored.history.nan_origin = cta_.nan_origins[right.array];
  track_nan(sum, {mode == Sum::kAfresh ? nullptr : &sum, &left, &stored},
            [&](std::uint32_t /*row*/) { return nan_in(cta_, right, Element::kBf16); });
}

Group::Pause Group::queue_wgmma(Fragment& sum, std::uint32_t depth, bool left_is_shared) {
  require(sum.rows % TensorUnit::kRows == 0, "wgmma takes a multiple of 64 rows");
  const TensorUnit::Timing timing = cta_.sm.tensor.wgmma({sum.rows, sum.columns, depth, left_is_shared}, products_);
  products_.commit();
  cta_.pipes.reserve_shared(timing.shared_share, timing.end);
  for (PipeCycles* pipes : {&cta_.sm.statistics.pipes, &cta_.grid.statistics.pipes[cta_.place.sm]}) {
    pipes->of(Pipe::kTensor) += timing.busy;
    pipes->of(Pipe::kShared) += timing.shared_busy;
  }
  sum.history.sum_of = products_.latest().over.count;
  sum.history.product_site = origin_.site;
  issue({.alu = 1});
  return until(timing.issuer_free_at, Activity::kTensorWait, "the tensor cores");
}

Task Group::wgmma(Fragment& sum, Shared left, Shared right, Operand layout, Sum mode, Here here) {
  at(here);
  sum.history.sum_of = 0;  // One wgmma may follow another on the same sum.
  use(sum, true);
  stall(spec_.wgmma_setup_cycles);
  co_await settle(here);
  touch(left, Touch::kProduct, products_.next());
  touch(right, Touch::kProduct, products_.next());
  const std::uint32_t depth = begin_product(sum, right, layout);
  require(left.rows == sum.rows && left.bytes == depth * kBf16Bytes, kLeftShape);
  if (!sum.values.empty()) {
    Fragment factors = fragment(sum.rows, depth, sum.live_rows);
    for (std::uint32_t row = 0; row < sum.live_rows; ++row)
      widen_from_bf16(cta_.shared.bytes(left.row_range(row, 1)).data(), {&factors.at(row), depth});
    factors.history.nan_origin = cta_.nan_origins[left.array];
    track_nan(factors, {&factors},
              [&](std::uint32_t row) { return nan_in(cta_, left.row_range(row, 1), Element::kBf16); });
    multiply(sum, factors, right, layout, mode);
  }
  co_await queue_wgmma(sum, depth, true);
}

Task Group::wgmma(Fragment& sum, Fragment& left, Shared right, Operand layout, Sum mode, Here here) {
  at(here);
  use(left);
  sum.history.sum_of = 0;
  use(sum, true);
  stall(spec_.wgmma_setup_cycles);
  co_await settle(here);
  touch(right, Touch::kProduct, products_.next());
  const std::uint32_t depth = begin_product(sum, right, layout);
  require(left.rows == sum.rows && left.columns == depth, kLeftShape);
  left.history.operand_of = products_.next().count;
  left.history.product_site = origin_.site;
  multiply(sum, left, right, layout, mode);
  co_await queue_wgmma(sum, depth, false);
}

Task Group::wait_wgmma(std::uint32_t pending, Here here) {
  return drain(products_, pending, Activity::kTensorWait, "its wgmma", here);
}

Task Group::mma_sync(Fragment& sum, Fragment& left, Shared right, Operand layout, Sum mode, Here here) {
  constexpr double kProductsPerInstruction = 16 * 8 * 16;
  constexpr double kLdmatrixBytes = 512;
  constexpr double kWarps = 4;
  at(here);
  use(left);
  use(sum, true);
  co_await settle(here);
  touch(right, Touch::kLoad, this_step());
  const std::uint32_t depth = begin_product(sum, right, layout);
  require(left.rows == sum.rows && left.columns == depth, kLeftShape);
  multiply(sum, left, right, layout, mode);
  const double loads = static_cast<double>(right.rows) * right.bytes / kLdmatrixBytes / kWarps;
  issue({.memory = loads,
         .wavefronts = loads * matrix_wavefronts(right),
         .mma = static_cast<double>(sum.rows) * sum.columns * depth / kProductsPerInstruction / kWarps});
  stall(spec_.shared_latency + spec_.mma_sync_latency);
}

}  // namespace attnsim::gpu
