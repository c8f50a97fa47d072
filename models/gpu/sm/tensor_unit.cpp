#include "models/gpu/sm/tensor_unit.h"

#include <algorithm>

#include "base/arithmetic.h"

namespace attnsim::gpu {

TensorUnit::Timing TensorUnit::wgmma(const Product& product, CommitGroups& products) {
  constexpr std::uint32_t kMostColumns = 256;
  constexpr std::uint32_t kBf16Depth = kDepthBytes / 2;
  const SmSpec& spec = world_.spec.sm;
  const std::uint32_t across = ceil_div(product.columns, kMostColumns);
  const double columns = static_cast<double>(product.columns) / across;
  const double reading = (columns + (product.left_is_shared ? kRows : 0)) * kDepthBytes / spec.shared_bytes_per_cycle;
  const double each = std::max(2.0 * kRows * columns * kBf16Depth / spec.wgmma_flops_per_cycle, reading);
  const std::uint32_t count = product.rows / kRows * across * (product.depth * product.operand_bytes / kDepthBytes);

  const double busy = count * each * clock_.slowdown;
  const double start = std::max(free_at_, static_cast<double>(world_.now()));
  free_at_ = start + busy;
  if (world_.tracing()) {
    world_.queue.call(static_cast<Cycle>(start), [this, busy] {
      world_.emit({.kind = trace::EventKind::kWork,
                   .actor = Names::tensor_core_id(sm_),
                   .other = world_.names.label_of("wgmma"),
                   .amount = static_cast<std::int64_t>(busy)});
    });
  }
  const double latency = product.left_is_shared ? spec.wgmma_shared_latency : spec.wgmma_register_latency;
  products.add(free_at_ + latency * clock_.slowdown);
  return {.issuer_free_at = free_at_ - std::min<double>(spec.wgmma_queue, count) * each * clock_.slowdown,
          .end = free_at_,
          .busy = busy,
          .shared_busy = count * reading * clock_.slowdown,
          .shared_share = reading / each};
}

}  // namespace attnsim::gpu
