#include "kernels/tensix/flash_decode/query_layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/arithmetic.h"
#include "base/error.h"

namespace attnsim {

QueryLayout::QueryLayout(const Workload& work) : group_(work.group()), kv_heads_(work.kv_heads), q_len_(work.q_len) {
  constexpr std::uint64_t kMostSlices = 1U << 20;
  std::uint64_t slices = 0;
  for (std::uint32_t sequence = 0; sequence < work.batch; ++sequence) {
    slices += ceil_div<std::uint64_t>(std::uint64_t{group_} * q_len_[sequence], kTileSide) * kv_heads_;
    if (slices > kMostSlices) {
      throw InputError("batch", fmt::format("batch times kv_heads, counted once for every 32 queries of a KV head, is "
                                            "above the limit of {}",
                                            kMostSlices));
    }
    starts_.push_back(starts_.back() + of_sequence(sequence).tile_rows());
  }
}

QueryLayout::Place QueryLayout::place_of(Query query) const {
  const flash::HeadLayout rows = of_sequence(query.sequence);
  const auto [tile_row, row] =
      rows.place(query.head / group_ * rows.group + query.token * group_ + query.head % group_);
  return {starts_[query.sequence] + tile_row, row};
}

std::optional<QueryLayout::Query> QueryLayout::query_at(Place place) const {
  const auto sequence =
      static_cast<std::uint32_t>(std::ranges::upper_bound(starts_, place.tile_row) - starts_.begin() - 1);
  const flash::HeadLayout rows = of_sequence(sequence);
  const std::uint32_t tile_row = place.tile_row - starts_[sequence];
  const std::uint32_t row = tile_row % rows.slices() * kTileSide + place.row;
  const std::uint32_t kv_head = tile_row / rows.slices() * rows.groups_in_tile() + row / rows.group;
  if (row / rows.group >= rows.groups_in_tile() || kv_head >= kv_heads_) return std::nullopt;
  return Query{sequence, kv_head * group_ + row % group_, row % rows.group / group_};
}

}  // namespace attnsim
