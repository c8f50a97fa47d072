// The parts of an attention problem that a kernel may lack. A kernel lists those that it has, and is refused the rest.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace attnsim {

struct Workload;

enum class AttentionFeature : std::uint8_t {
  kScoreScale,
  kSoftCap,
  kSinks,
  kChunk,
  kValuesAreKeys,
  kFp8Cache,
  kPageTable,
};
using AttentionFeatures = std::vector<AttentionFeature>;

/// For a workload whose kernel is yet to be chosen.
AttentionFeatures all_attention_features();

/// Throws a NotModelled that names each feature that `work` uses and `implemented` does not list.
void refuse_unimplemented(const Workload& work, const AttentionFeatures& implemented, std::string_view advice = {});

}  // namespace attnsim
