#include "models/gpu/ordering/knowledge.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "models/gpu/names.h"

namespace attnsim::gpu {
namespace {

using StrandCounts = std::shared_ptr<const std::vector<std::uint32_t>>;

constexpr std::uint64_t kBranches = 4;

/// The key's digits, from the lowest, are the path from the tree's root to the CTA's node.
std::uint64_t key_of(CtaId cta) { return std::uint64_t{cta.index} * std::bit_ceil(Names::kMaxLaunches) + cta.launch; }

StrandCounts larger_of_each(const StrandCounts& ours, const StrandCounts& theirs) {
  if (!theirs || ours == theirs) return ours;
  if (!ours || std::ranges::equal(*ours, *theirs, std::less_equal())) return theirs;
  if (std::ranges::equal(*theirs, *ours, std::less_equal())) return ours;
  std::vector<std::uint32_t> counts = *ours;
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = std::max(counts[i], (*theirs)[i]);
  return std::make_shared<const std::vector<std::uint32_t>>(std::move(counts));
}

}  // namespace

struct ChipKnowledge::Node {
  StrandCounts counts;
  std::array<Tree, kBranches> branches;

  bool operator==(const Node&) const = default;
};

std::span<const std::uint32_t> ChipKnowledge::counts_of(CtaId cta) const {
  const Node* node = root_.get();
  for (std::uint64_t key = key_of(cta); node != nullptr && key != 0; key /= kBranches)
    node = node->branches[key % kBranches].get();
  if (node == nullptr || !node->counts) return {};
  return *node->counts;
}

void ChipKnowledge::learn(CtaId cta, const std::vector<std::uint32_t>& counts) {
  root_ = merged(root_, only(key_of(cta), counts));
}

ChipKnowledge::Tree ChipKnowledge::only(std::uint64_t key, const std::vector<std::uint32_t>& counts) {
  Node node;
  if (key == 0) {
    node.counts = std::make_shared<const std::vector<std::uint32_t>>(counts);
  } else {
    node.branches[key % kBranches] = only(key / kBranches, counts);
  }
  return std::make_shared<const Node>(std::move(node));
}

ChipKnowledge::Tree ChipKnowledge::merged(const Tree& ours, const Tree& theirs) {
  if (!theirs || ours == theirs) return ours;
  if (!ours) return theirs;
  Node node = {larger_of_each(ours->counts, theirs->counts)};
  for (std::size_t i = 0; i < kBranches; ++i) node.branches[i] = merged(ours->branches[i], theirs->branches[i]);
  // Keeping an existing node lets the next merge stop at the comparison of pointers.
  if (node == *theirs) return theirs;
  return node == *ours ? ours : std::make_shared<const Node>(std::move(node));
}

bool Knowledge::covers(CtaId cta, Milestone milestone) const {
  if (cta.launch < launches()) return true;
  if (cta == cta_) return covers(milestone);
  const std::span<const std::uint32_t> counts = beyond_.counts_of(cta);
  return !counts.empty() && counts[milestone.strand] >= milestone.count;
}

ChipKnowledge Knowledge::for_other_ctas() const {
  ChipKnowledge all = beyond_;
  all.learn(cta_, counts_);
  return all;
}

}  // namespace attnsim::gpu
