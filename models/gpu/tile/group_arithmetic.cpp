// Arithmetic on fragments. They are laid out as a tensor core's sum is: four threads share a row.
#include <fmt/core.h>

#include "models/common/numbers/math/row_math.h"
#include "models/gpu/tile/elements.h"
#include "models/gpu/tile/group.h"

namespace attnsim::gpu {
namespace {

constexpr double kThreadsInRow = 4;
constexpr std::uint32_t kShufflesInRow = 2;
constexpr std::uint64_t kMostValues = 1U << 16;  // All of an SM's registers.
constexpr const char* kOnePerRow = "this takes a fragment of one column, with the tile's rows";

double rows_per_thread(const Fragment& tile) { return std::ceil(tile.rows * kThreadsInRow / kGroupThreads); }

double values_per_thread(const Fragment& tile) {
  return tile.columns == 1 ? rows_per_thread(tile) : std::ceil(1.0 * tile.rows * tile.columns / kGroupThreads);
}

bool is_one_per_row(const Fragment& column, const Fragment& tile) {
  return column.columns == 1 && column.rows == tile.rows && column.live_rows == tile.live_rows;
}

/// Calls `action` with each row that has values, and its number.
template <typename Tile, typename Action>
void for_each_row(Tile& tile, Action action) {
  for (std::uint32_t row = 0; row < tile.live_rows && !tile.values.empty(); ++row)
    action(std::span(tile.values).subspan(std::size_t{row} * tile.columns, tile.columns), row);
}

}  // namespace

void Group::use(const Fragment& tile, bool overwrites) {
  require(tile.rows > 0 && tile.live_rows <= tile.rows &&
              tile.values.size() == (has_values() ? std::size_t{tile.live_rows} * tile.columns : 0),
          "a fragment must come from WarpGroup::fragment, and keep its shape");
  operands_ready_ = std::max<Cycle>(operands_ready_, tile.history.loaded_at);
  const std::uint32_t product = std::max(tile.history.sum_of, overwrites ? tile.history.operand_of : 0);
  if (known_.covers({Strand::of_products(index_), product}) || !world_.options.check_ordering) return;
  world_.raise(FindingKind::kMissingBarrier, origin_, [&] {
    return Diagnosis{.message = "uses registers that belong to an unfinished wgmma",
                     .cure = fmt::format("call wait_wgmma({}) first", products_.latest().over.count - product),
                     .related = {world_.related({origin_.actor, tile.history.product_site}, "starts it")}};
  });
}

Fragment Group::fragment(std::uint32_t rows, std::uint32_t columns, std::uint32_t live_rows) {
  require(rows > 0 && columns > 0 && std::uint64_t{rows} * columns <= kMostValues, "a fragment has 1 to 65536 values");
  live_rows = std::min(live_rows, rows);
  return {rows, columns, live_rows, std::vector<float>(has_values() ? std::size_t{live_rows} * columns : 0)};
}

void Group::fill(Fragment& tile, float value, Here here) {
  at(here);
  use(tile, true);
  issue({.fma = values_per_thread(tile)});
  std::ranges::fill(tile.values, value);
  track_nan(tile, {});
}

void Group::mask(Fragment& tile, const KeptColumns& kept, Here here) {
  at(here);
  use(tile, true);
  issue({.alu = 2 * values_per_thread(tile), .scalar = 2 * rows_per_thread(tile)});
  for_each_row(tile, [&](std::span<float> values, std::uint32_t row) {
    const auto [first, end] = kept(row);
    std::ranges::fill(values.first(std::clamp<std::int64_t>(first, 0, tile.columns)), -INFINITY);
    std::ranges::fill(values.subspan(std::clamp<std::int64_t>(end, 0, tile.columns)), -INFINITY);
  });
  track_nan(tile, {&tile});
}

void Group::row_max(Fragment& maxima, const Fragment& tile, Here here) {
  at(here);
  use(tile);
  use(maxima, true);
  require(is_one_per_row(maxima, tile), kOnePerRow);
  const double shuffles = kShufflesInRow * rows_per_thread(tile);
  issue({.alu = values_per_thread(tile) + shuffles, .memory = shuffles, .wavefronts = shuffles});
  stall_on_exchanges(kShufflesInRow, 0);
  for_each_row(tile, [&](auto values, std::uint32_t row) {
    maxima.at(row) = max_of_row(values, maxima.at(row));
    // A maximum skips NaN, so a row of NaN looks masked. Passing its origin on keeps exp2 from being blamed.
    if (maxima.at(row) == -INFINITY && holds_nan(values)) maxima.history.nan_origin = tile.history.nan_origin;
  });
}

void Group::add_row_sums(Fragment& sums, const Fragment& tile, Here here) {
  at(here);
  use(tile);
  use(sums, true);
  require(is_one_per_row(sums, tile), kOnePerRow);
  issue({.fma = values_per_thread(tile)});
  for_each_row(tile, [&](auto values, std::uint32_t row) { sums.at(row) += sum_of_row(values); });
  track_nan(sums, {&sums, &tile});
}

void Group::exp2(Fragment& tile, float scale, const Fragment& offsets, Here here) {
  at(here);
  use(tile, true);
  use(offsets);
  require(is_one_per_row(offsets, tile), kOnePerRow);
  issue({.fma = values_per_thread(tile), .special = values_per_thread(tile)});
  for_each_row(tile, [&](auto values, std::uint32_t row) { exp2_of_row(values, scale, offsets.at(row)); });
  track_nan(tile, {&tile, &offsets}, [&](std::uint32_t row) {
    NanCause nan;
    if (offsets.at(row) != -INFINITY) return nan;
    nan.diagnosis = {.message = fmt::format("makes the first NaN: every key of row {} so far is masked, so this "
                                            "subtracts minus infinity from minus infinity",
                                            row),
                     .cure = "subtract 0 where the row's maximum is minus infinity"};
    return nan;
  });
}

void Group::scale_rows(Fragment& tile, const Fragment& factors, Here here) {
  at(here);
  use(tile, true);
  use(factors);
  require(is_one_per_row(factors, tile), kOnePerRow);
  issue({.fma = values_per_thread(tile)});
  for_each_row(tile, [&](std::span<float> values, std::uint32_t row) {
    const float factor = factors.at(row);
    if (factor == 1) return;
    for (float& value : values) value *= factor;
  });
  track_nan(tile, {&tile, &factors});
}

void Group::round_to(Fragment& to, const Fragment& from, Element element, Here here) {
  at(here);
  use(to, true);
  use(from);
  require(to.rows == from.rows && to.columns == from.columns && to.live_rows == from.live_rows,
          "the two fragments must have one shape");
  issue({.alu = values_per_thread(from) / 2});
  to.values = from.values;
  round_elements(to.values, element);
  to.history.nan_origin = from.history.nan_origin;
}

void Group::map(Fragment& tile, const Instructions& each, const ElementFunction& function, const Fragment* input,
                Here here) {
  at(here);
  use(tile, true);
  if (input != nullptr) use(*input);
  issue(each * values_per_thread(tile));
  for_each_row(tile, [&](std::span<float> values, std::uint32_t row) {
    for (std::uint32_t column = 0; column < tile.columns; ++column)
      values[column] = function(row, column, values[column]);
  });
  track_nan(tile, {&tile, input});
}

}  // namespace attnsim::gpu
