// Vector clocks for a GPU: what a warp group or a barrier is sure has happened, whatever the schedule.
//
// A grid may have millions of CTAs, of which few ever synchronise with each other. So the entries of one's own CTA are
// a plain vector, and those of other CTAs are in a sparse tree that copies share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace attnsim::gpu {

struct CtaId {
  std::uint32_t launch = 0;
  std::uint32_t index = 0;  ///< In the launch's grid.

  bool operator==(const CtaId&) const = default;
};

/// A strand is a sequence of steps in one CTA that finish in order. A warp group has three: its program, its cp.async
/// copies and its wgmma products. A barrier has one, whose steps are its phases.
struct Strand {
  static constexpr std::uint32_t kPerGroup = 3;
  static std::uint32_t of_program(std::uint32_t group) { return kPerGroup * group; }
  static std::uint32_t of_copies(std::uint32_t group) { return kPerGroup * group + 1; }
  static std::uint32_t of_products(std::uint32_t group) { return kPerGroup * group + 2; }
};

/// The point at which a strand has finished `count` steps.
struct Milestone {
  std::uint32_t strand = 0;
  std::uint32_t count = 0;
};

/// What is known of whole launches and of any number of CTAs. It is what passes through a counter in global memory.
/// A copy costs one pointer, and `learn` visits only the CTAs on which the two differ.
class ChipKnowledge {
 public:
  /// How many launches, from the first, are complete.
  std::uint32_t launches() const { return launches_; }
  /// The count of each of the CTA's strands; empty if nothing is known of it.
  std::span<const std::uint32_t> counts_of(CtaId cta) const;

  void learn_launches(std::uint32_t complete) { launches_ = std::max(launches_, complete); }
  void learn(CtaId cta, const std::vector<std::uint32_t>& counts);
  void learn(const ChipKnowledge& other) {
    learn_launches(other.launches_);
    if (root_ != other.root_) root_ = merged(root_, other.root_);
  }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  static Tree merged(const Tree& ours, const Tree& theirs);
  static Tree only(std::uint64_t key, const std::vector<std::uint32_t>& counts);

  std::uint32_t launches_ = 0;
  Tree root_;
};

/// The clock of a warp group or a barrier of one CTA.
class Knowledge {
 public:
  Knowledge(CtaId cta, std::size_t strands) : cta_(cta), counts_(strands) {}

  CtaId cta() const { return cta_; }
  std::uint32_t of(std::uint32_t strand) const { return counts_[strand]; }
  std::uint32_t launches() const { return beyond_.launches(); }
  bool covers(Milestone milestone) const { return counts_[milestone.strand] >= milestone.count; }
  bool covers(CtaId cta, Milestone milestone) const;

  void learn(Milestone milestone) { counts_[milestone.strand] = std::max(counts_[milestone.strand], milestone.count); }
  /// Adds all that `other` knows. It must be a clock of the same CTA.
  void learn(const Knowledge& other) {
    learn_counts(other.counts_);
    beyond_.learn(other.beyond_);
  }
  void learn(const ChipKnowledge& other) {
    learn_counts(other.counts_of(cta_));
    beyond_.learn(other);
  }
  void learn_launches(std::uint32_t complete) { beyond_.learn_launches(complete); }
  /// This clock's knowledge, in the form that other CTAs can learn.
  ChipKnowledge for_other_ctas() const;

 private:
  void learn_counts(std::span<const std::uint32_t> counts) {
    for (std::size_t i = 0; i < counts.size(); ++i) counts_[i] = std::max(counts_[i], counts[i]);
  }

  CtaId cta_;
  std::vector<std::uint32_t> counts_;  ///< By strand.
  ChipKnowledge beyond_;
};

}  // namespace attnsim::gpu
