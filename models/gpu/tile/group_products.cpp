// wgmma and mma.sync.
#include <vector>

#include "base/error.h"
#include "models/common/numbers/math/bf16_product.h"
#include "models/common/numbers/math/row_math.h"
#include "models/gpu/tile/elements.h"
#include "models/gpu/tile/group.h"

namespace attnsim::gpu {
namespace {

constexpr std::uint32_t kStepSide = 16;
constexpr const char* kLeftShape = "the left operand must have the sum's rows, and the right operand's depth";

/// Adds left * transpose(right) to `sum`. Every e4m3 value is exact in bf16, whose product does the work.
void add_e4m3_product(std::span<const float> left, const std::uint8_t* right, std::uint32_t pitch, Fragment& sum,
                      std::uint32_t depth) {
  std::vector<float> row(depth);
  std::vector<std::uint8_t> widened(std::size_t{2} * depth * sum.columns);
  for (std::size_t n = 0; n < sum.columns; ++n) {
    decode_elements(right + n * pitch, Element::kE4m3, row);
    narrow_to_bf16(row, &widened[2 * n * depth]);
  }
  std::vector<float> rounded(left.begin(), left.end());
  round_elements(rounded, Element::kE4m3);
  add_product_with_transpose(rounded, {widened.data(), 2 * depth, sum.columns, depth}, sum.values);
}

}  // namespace

std::uint32_t Group::begin_product(const Fragment& sum, Shared right, Operand layout) {
  const bool row_per_n = layout == Operand::kRowPerN;
  const Element element = element_of(right);
  const std::uint32_t width = right.bytes / bytes_of(element);
  const std::uint32_t depth = row_per_n ? width : right.rows;
  require(element != Element::kFloat, "a product's operands are bf16 or e4m3");
  require(element == Element::kBf16 || (row_per_n && right.bytes % TensorUnit::kDepthBytes == 0),
          "a right operand of e4m3 has a row for each n, and its depth is a multiple of 32");
  require(sum.columns == (row_per_n ? right.rows : width), "the sum must have as many columns as the right operand");
  require(depth % kStepSide == 0 && sum.rows % kStepSide == 0 && sum.columns % (row_per_n ? 8 : kStepSide) == 0,
          "a product's rows, depth and columns are multiples of 16 (columns of 8, with a row for each)");
  cta_.sm.tensor.count_flops(2.0 * sum.live_rows * sum.columns * depth, bytes_of(element));
  return depth;
}

void Group::multiply(Fragment& sum, const Fragment& left, Shared right, Operand layout, Sum mode) {
  if (sum.values.empty()) return;
  require(left.live_rows >= sum.live_rows, "the left operand has fewer live rows than the sum");
  if (mode == Sum::kAfresh) std::ranges::fill(sum.values, 0.0F);
  const std::uint8_t* bytes = cta_.shared.bytes(right).data();
  const auto factors = std::span(left.values).first(std::size_t{sum.live_rows} * left.columns);
  if (element_of(right) == Element::kE4m3) {
    add_e4m3_product(factors, bytes, cta_.shared.pitch(right), sum, left.columns);
  } else {
    const Bf16Matrix matrix = {bytes, cta_.shared.pitch(right), right.rows, right.bytes / bytes_of(Element::kBf16)};
    (layout == Operand::kRowPerN ? add_product_with_transpose : add_product)(factors, matrix, sum.values);
  }
  Fragment stored;
  stored.history.nan_origin = cta_.nan_origins[right.array];
  track_nan(sum, {mode == Sum::kAfresh ? nullptr : &sum, &left, &stored},
            [&](std::uint32_t /*row*/) { return nan_in(cta_, right, element_of(right)); });
}

Group::Pause Group::queue_wgmma(Fragment& sum, std::uint32_t depth, Element element, bool left_is_shared) {
  require(sum.rows % TensorUnit::kRows == 0, "wgmma takes a multiple of 64 rows");
  const TensorUnit::Timing timing =
      cta_.sm.tensor.wgmma({sum.rows, sum.columns, depth, left_is_shared, bytes_of(element)}, products_);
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
  const Element element = element_of(right);
  require(element_of(left) == element, "the two operands must have one element");
  require(left.rows == sum.rows && left.bytes == depth * bytes_of(element), kLeftShape);
  if (!sum.values.empty()) {
    Fragment factors = fragment(sum.rows, depth, sum.live_rows);
    for (std::uint32_t row = 0; row < sum.live_rows; ++row)
      decode_elements(cta_.shared.bytes(left.row_range(row, 1)).data(), element, {&factors.at(row), depth});
    factors.history.nan_origin = cta_.nan_origins[left.array];
    track_nan(factors, {&factors}, [&](std::uint32_t row) { return nan_in(cta_, left.row_range(row, 1), element); });
    multiply(sum, factors, right, layout, mode);
  }
  co_await queue_wgmma(sum, depth, element, true);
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
  co_await queue_wgmma(sum, depth, element_of(right), false);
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
  if (element_of(right) == Element::kE4m3) throw NotModelled("mma_sync on e4m3 is not modelled; use wgmma");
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
