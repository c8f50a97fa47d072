// Vector clocks within one CTA: what a warp group is sure has happened, whatever the schedule.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace attnsim::gpu {

/// Things that make progress in order. A warp group has three, and a barrier one, which counts its phases.
struct Strand {
  static constexpr std::uint32_t kPerGroup = 3;
  static std::uint32_t of_program(std::uint32_t group) { return kPerGroup * group; }
  static std::uint32_t of_copies(std::uint32_t group) { return kPerGroup * group + 1; }
  static std::uint32_t of_products(std::uint32_t group) { return kPerGroup * group + 2; }
};

/// An access is over once its strand has come this far.
struct Moment {
  std::uint32_t strand = 0;
  std::uint32_t count = 0;
};

class Knowledge {
 public:
  explicit Knowledge(std::size_t strands) : counts_(strands) {}

  std::uint32_t of(std::uint32_t strand) const { return counts_[strand]; }
  bool covers(Moment moment) const { return counts_[moment.strand] >= moment.count; }
  void learn(Moment moment) { counts_[moment.strand] = std::max(counts_[moment.strand], moment.count); }
  void learn(const Knowledge& other) {
    for (std::size_t i = 0; i < counts_.size(); ++i) counts_[i] = std::max(counts_[i], other.counts_[i]);
  }

 private:
  std::vector<std::uint32_t> counts_;
};

}  // namespace attnsim::gpu
