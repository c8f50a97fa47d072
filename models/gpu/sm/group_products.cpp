// wgmma and mma.sync.
#include "base/arithmetic.h"
#include "models/common/numbers/math/bf16_product.h"
#include "models/common/numbers/math/row_math.h"
#include "models/gpu/sm/group.h"

namespace attnsim::gpu {
namespace {

constexpr std::uint32_t kStepDepth = 16;
constexpr std::uint32_t kWgmmaRows = 64;
constexpr std::uint32_t kWgmmaMostColumns = 256;
constexpr std::uint32_t kBf16Bytes = 2;
constexpr const char* kLeftShape = "the left operand must have the sum's rows, and the right operand's depth";

}  // namespace

std::uint32_t Group::check_product(const Fragment& sum, Shared right, Operand layout) {
  const bool row_per_n = layout == Operand::kRowPerN;
  const std::uint32_t depth = row_per_n ? right.bytes / kBf16Bytes : right.rows;
  require(sum.columns == (row_per_n ? right.rows : right.bytes / kBf16Bytes),
          "the sum must have as many columns as the right operand");
  require(depth % kStepDepth == 0 && sum.rows % kStepDepth == 0 && sum.columns % (row_per_n ? 8 : kStepDepth) == 0,
          "a product's rows, depth and columns are multiples of 16 (columns of 8, with a row for each)");
  cta_.sm.count_flops(2.0 * sum.live_rows * sum.columns * depth);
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
            [&](std::uint32_t /*row*/) { return nan_in(right, Element::kBf16).value_or(NanOrigin()); });
}

Group::Pause Group::queue_wgmma(Fragment& sum, std::uint32_t depth, bool left_is_shared) {
  require(sum.rows % kWgmmaRows == 0, "wgmma takes a multiple of 64 rows");
  const std::uint32_t across = ceil_div(sum.columns, kWgmmaMostColumns);
  const double columns = static_cast<double>(sum.columns) / across;
  const double shared_cycles =
      (columns + (left_is_shared ? kWgmmaRows : 0)) * kStepDepth * kBf16Bytes / spec_.shared_bytes_per_cycle;
  const double each = std::max(2.0 * kWgmmaRows * columns * kStepDepth / spec_.wgmma_flops_per_cycle, shared_cycles);
  const std::uint32_t count = sum.rows / kWgmmaRows * across * (depth / kStepDepth);

  Sm& sm = cta_.sm;
  const double end = sm.queue_wgmma(count * each);
  sm.pipes().reserve_shared(shared_cycles / each, end);
  for (PipeCycles* pipes : {&sm.statistics().pipes, &cta_.grid.statistics.pipes[cta_.place.sm]}) {
    pipes->of(Pipe::kTensor) += count * each * sm.slowdown();
    pipes->of(Pipe::kShared) += count * shared_cycles * sm.slowdown();
  }
  const double latency = left_is_shared ? spec_.wgmma_shared_latency : spec_.wgmma_register_latency;
  pending_products_.push_back({products_, end + latency * sm.slowdown()});
  sum.history.sum_of = products_;
  sum.history.product_site = site_;
  issue({.alu = 1});
  return until(end - std::min<double>(spec_.wgmma_queue, count) * each * sm.slowdown(), Activity::kTensorWait,
               "the tensor cores");
}

Task Group::wgmma(Fragment& sum, Shared left, Shared right, Operand layout, Sum mode, Here here) {
  at(here);
  sum.history.sum_of = 0;  // One wgmma may follow another on the same sum.
  use(sum, true);
  stall(spec_.wgmma_setup_cycles);
  co_await settle(here);
  const Moment over = {Strand::of_products(index_), ++products_};
  touch(left, Touch::kProduct, over);
  touch(right, Touch::kProduct, over);
  const std::uint32_t depth = check_product(sum, right, layout);
  require(left.rows == sum.rows && left.bytes == depth * kBf16Bytes, kLeftShape);
  if (!sum.values.empty()) {
    Fragment factors = fragment(sum.rows, depth, sum.live_rows);
    for (std::uint32_t row = 0; row < sum.live_rows; ++row)
      widen_from_bf16(cta_.shared.bytes(left.row_range(row, 1)).data(), {&factors.at(row), depth});
    factors.history.nan_origin = cta_.nan_origins[left.array];
    track_nan(factors, {&factors},
              [&](std::uint32_t row) { return nan_in(left.row_range(row, 1), Element::kBf16).value_or(NanOrigin()); });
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
  touch(right, Touch::kProduct, {Strand::of_products(index_), ++products_});
  const std::uint32_t depth = check_product(sum, right, layout);
  require(left.rows == sum.rows && left.columns == depth, kLeftShape);
  left.history.operand_of = products_;
  left.history.product_site = site_;
  multiply(sum, left, right, layout, mode);
  co_await queue_wgmma(sum, depth, false);
}

Task Group::wait_wgmma(std::uint32_t pending, Here here) {
  return drain(pending_products_, pending, Strand::of_products(index_), Activity::kTensorWait, "its wgmma", here);
}

Task Group::mma_sync(Fragment& sum, Fragment& left, Shared right, Operand layout, Sum mode, Here here) {
  constexpr double kProductsPerInstruction = 16 * 8 * 16;
  constexpr double kLdmatrixBytes = 512;
  constexpr double kWarps = 4;
  at(here);
  use(left);
  use(sum, true);
  co_await settle(here);
  touch(right, Touch::kLoad, this_moment());
  const std::uint32_t depth = check_product(sum, right, layout);
  require(left.rows == sum.rows && left.columns == depth, kLeftShape);
  multiply(sum, left, right, layout, mode);
  const double loads = static_cast<double>(right.rows) * right.bytes / kLdmatrixBytes / kWarps;
  issue({.memory = loads,
         .wavefronts = loads * matrix_wavefronts(right),
         .mma = static_cast<double>(sum.rows) * sum.columns * depth / kProductsPerInstruction / kWarps});
  stall(spec_.shared_latency + spec_.mma_sync_latency);
}

}  // namespace attnsim::gpu
