// The rules are those of Dao-AILab/flash-attention's hopper/flash_prepare_scheduler.cu at 0251105a.
#include "kernels/gpu/fa3_paged/fa3_varlen.h"

#include <bit>
#include <cmath>

#include "base/arithmetic.h"
#include "kernels/gpu/fa3_paged/fa3_config.h"

namespace attnsim::fa3 {
namespace {

std::uint32_t rows_per_token(const gpu::Attention& shape, const Config& config) {
  return config.packed ? shape.group() : 1;
}

std::uint32_t query_blocks(const gpu::Attention& shape, const Config& config, std::uint32_t sequence) {
  return ceil_div<std::uint64_t>(std::uint64_t{shape.q_len[sequence]} * rows_per_token(shape, config), config.block_m);
}

/// FA3 counts them all, whatever a mask hides.
std::uint32_t key_blocks(const gpu::Attention& shape, const Config& config, std::uint32_t sequence) {
  return ceil_div(shape.kv_len[sequence] - shape.left_pad, config.block_n);
}

/// Enough for each sequence that no tile is longer than an SM's share of all the blocks, plus a tenth.
std::vector<std::uint32_t> splits_by_sequence(const gpu::Attention& shape, const Config& config, std::uint32_t sms) {
  constexpr float kMargin = 1.1F;
  std::vector<std::uint32_t> splits(shape.batch, 1);
  if (shape.batch > kSequencesPerCta) return splits;
  std::uint64_t blocks = 0;
  for (std::uint32_t sequence = 0; sequence < shape.batch; ++sequence)
    blocks += std::uint64_t{query_blocks(shape, config, sequence)} * key_blocks(shape, config, sequence);
  const std::uint32_t heads = shape.heads / rows_per_token(shape, config);
  const auto share = static_cast<std::uint64_t>(
      std::ceil(static_cast<float>(blocks) * kMargin * static_cast<float>(heads) / static_cast<float>(sms)));
  for (std::uint32_t sequence = 0; sequence < shape.batch; ++sequence) {
    splits[sequence] = std::clamp<std::uint64_t>(ceil_div<std::uint64_t>(key_blocks(shape, config, sequence), share), 1,
                                                 config.splits);
  }
  return splits;
}

std::uint32_t heads_in_l2(const gpu::Attention& shape, const Config& config, std::uint32_t blocks) {
  constexpr std::uint32_t kSectionBytes = 8 << 20;
  constexpr std::uint32_t kMostKvHeads = 16;
  const std::uint32_t fitting_blocks = kSectionBytes / (config.block_n * shape.token_bytes());
  const std::uint32_t kv_heads = std::bit_floor(std::clamp(fitting_blocks / blocks, 1U, kMostKvHeads));
  return std::min(kv_heads * shape.group(), shape.heads) / rows_per_token(shape, config);
}

}  // namespace

VarlenSchedule::VarlenSchedule(const gpu::Attention& shape, const Config& config, std::uint32_t sms)
    : splits_(splits_by_sequence(shape, config, sms)) {
  const auto tile_blocks = [&](std::uint32_t sequence) {
    return ceil_div(key_blocks(shape, config, sequence), splits_[sequence]);
  };
  for (std::uint32_t sequence = 0; sequence < shape.batch; ++sequence) {
    order_.push_back({sequence, splits_[sequence], query_blocks(shape, config, sequence),
                      heads_in_l2(shape, config, tile_blocks(sequence))});
  }
  // Under a causal mask a sequence ranks by its shortest tile. With a window or chunks there is no sorting.
  const auto rank = [&](const ScheduledSequence& one) {
    const std::int64_t keys = std::int64_t{tile_blocks(one.sequence)} * config.block_n;
    const std::int64_t hidden = config.masked ? std::int64_t{one.m_blocks} * config.block_m : 0;
    return std::pair(one.sequence / kSequencesPerCta, hidden - keys);
  };
  if (!shape.is_local()) std::ranges::stable_sort(order_, {}, rank);
  for (ScheduledSequence& one : order_) {
    one.first_tile = tile_count_;
    tile_count_ += std::uint64_t{one.m_blocks} * one.splits * (shape.heads / rows_per_token(shape, config));
  }
}

std::uint32_t VarlenSchedule::place_of(std::uint64_t tile) const {
  return std::ranges::upper_bound(order_, tile, {}, &ScheduledSequence::first_tile) - order_.begin() - 1;
}

}  // namespace attnsim::fa3
