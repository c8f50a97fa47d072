#include "kernels/gpu/fa3_paged/fa3_softmax.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "models/common/numbers/math/row_math.h"

namespace attnsim::fa3 {
namespace {

constexpr float kLog2e = std::numbers::log2e_v<float>;
constexpr float kFp8Headroom = 8;

}  // namespace

Softmax::Softmax(gpu::WarpGroup& group, const Problem& problem)
    : group_(group),
      problem_(problem),
      attention_(problem.attention),
      scale_(kLog2e * (attention_.soft_cap != 0 ? attention_.soft_cap : attention_.score_scale)),
      headroom_(problem.config.fp8 ? kFp8Headroom : 0) {}

void Softmax::begin(const WorkTile& tile, std::uint32_t first_row, std::uint32_t live_rows) {
  tile_ = tile;
  first_row_ = first_row;
  for (gpu::Fragment* column : {&maxima_, &offsets_, &factors_, &sums_, &sinks_})
    *column = group_.fragment(kRowsPerConsumer, 1, live_rows);
  group_.fill(maxima_, -INFINITY);
  group_.fill(sums_, 0);
}

gpu::Task Softmax::load_sinks() {
  if (!adds_sinks()) co_return;
  std::vector<std::int64_t> offsets;
  for (std::uint32_t row = 0; row < sinks_.live_rows; ++row)
    offsets.push_back(std::int64_t{problem_.head_of(tile_, first_row_ + row)} * std::int64_t{sizeof(float)});
  co_await group_.load(sinks_, gathered(attention_.sinks, offsets, sizeof(float)), gpu::Element::kFloat);
}

void Softmax::step(gpu::Fragment& scores, std::uint32_t block) {
  // The cap comes first, since it would make a masked score finite.
  if (attention_.soft_cap != 0) cap(scores);
  mask(scores, block);
  group_.map(factors_, {.fma = 1}, [&](std::uint32_t row, auto, auto) { return maxima_.at(row); });
  group_.row_max(maxima_, scores);
  // A row that has seen no key yet would give infinity minus infinity.
  group_.map(offsets_, {.scalar = 2},
             [&](std::uint32_t row, auto, auto) { return maxima_.at(row) == -INFINITY ? 0 : maxima_.at(row); });
  group_.exp2(factors_, scale_, offsets_);
  group_.scale_rows(sums_, factors_);
  if (headroom_ != 0)
    group_.map(offsets_, {.fma = 1}, [&](auto, auto, float offset) { return offset - headroom_ / scale_; });
  group_.exp2(scores, scale_, offsets_);
  group_.add_row_sums(sums_, scores);
}

void Softmax::cap(gpu::Fragment& scores) {
  const float factor = attention_.score_scale / attention_.soft_cap;
  group_.map(scores, {.fma = 1, .special = 1}, [factor](auto, auto, float score) { return tanh_of(score * factor); });
}

/// The first block that a tile takes is always masked, and the others only if they cross an edge.
void Softmax::mask(gpu::Fragment& scores, std::uint32_t block) {
  const std::uint32_t block_n = problem_.config.block_n;
  const std::int64_t first = attention_.left_pad + std::int64_t{block} * block_n;
  const auto visible = [&](std::uint32_t row) {
    return attention_.visible(tile_.sequence, problem_.token_of(tile_, row));
  };
  if (block + 1 < tile_.end_block && first >= visible(tile_.rows - 1).first && first + block_n <= visible(0).second)
    return;
  group_.mask(scores, [&](std::uint32_t row) {
    const auto range = visible(first_row_ + row);
    return std::pair(range.first - first, range.second - first);
  });
}

void Softmax::finish() {
  group_.stall_on_exchanges(2, 0);
  if (adds_sinks()) add_sinks();
  group_.map(
      factors_, {.special = 2, .memory = 2, .wavefronts = 2, .scalar = 4},
      [&](std::uint32_t row, auto, float factor) {
        return sums_.at(row) == 0 ? 0 : (adds_sinks() ? factor : 1) / sums_.at(row);
      },
      &sums_);
}

/// As one more step, whose only score is the sink.
void Softmax::add_sinks() {
  group_.map(sinks_, {.fma = 1}, [&](auto, auto, float logit) { return logit * kLog2e / scale_; });
  group_.map(factors_, {.fma = 1}, [&](std::uint32_t row, auto, auto) { return maxima_.at(row); });
  group_.map(maxima_, {.alu = 1}, [&](std::uint32_t row, auto, float most) { return std::max(most, sinks_.at(row)); });
  group_.exp2(factors_, scale_, maxima_);
  group_.map(sums_, {.fma = 3, .special = 1}, [&](std::uint32_t row, auto, float sum) {
    return sum * factors_.at(row) + exp2_of((sinks_.at(row) - maxima_.at(row)) * scale_ + headroom_);
  });
}

const gpu::Fragment& Softmax::take_log_sums() {
  group_.map(sums_, {.fma = 2, .special = 1, .scalar = 6}, [&](std::uint32_t row, auto, float sum) {
    return sum > 0 ? maxima_.at(row) * scale_ + log2_of(sum) - headroom_ : -INFINITY;
  });
  return sums_;
}

}  // namespace attnsim::fa3
