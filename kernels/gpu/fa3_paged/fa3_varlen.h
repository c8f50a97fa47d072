// The schedule of a batch whose sequences have lengths of their own: each gets its splits, and the longest go first.
#pragma once

#include "kernels/gpu/sdk/attention.h"

namespace attnsim::fa3 {

struct Config;

/// A warp looks at this many sequences at once, and a CTA of the preparing kernel at 32 times as many.
inline constexpr std::uint32_t kSequencesPerWarp = 31;
inline constexpr std::uint32_t kSequencesPerCta = 32 * kSequencesPerWarp;

struct ScheduledSequence {
  std::uint32_t sequence = 0;
  std::uint32_t splits = 1;
  std::uint32_t m_blocks = 0;
  std::uint32_t section_heads = 0;  ///< So many heads' keys and values stay in L2 together.
  std::uint64_t first_tile = 0;
};

class VarlenSchedule {
 public:
  /// `config.splits` is the most that a sequence may have.
  VarlenSchedule(const gpu::Attention& shape, const Config& config, std::uint32_t sms);

  /// In the order in which their tiles are dealt.
  const std::vector<ScheduledSequence>& order() const { return order_; }
  std::uint64_t tile_count() const { return tile_count_; }
  std::uint32_t splits_of(std::uint32_t sequence) const { return splits_[sequence]; }
  const std::vector<std::uint32_t>& splits() const { return splits_; }
  /// Where the sequence of a tile is in `order`; for a tile past the end, the last one.
  std::uint32_t place_of(std::uint64_t tile) const;

 private:
  std::vector<std::uint32_t> splits_;
  std::vector<ScheduledSequence> order_;
  std::uint64_t tile_count_ = 0;
};

}  // namespace attnsim::fa3
