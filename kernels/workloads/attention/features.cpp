#include "kernels/workloads/attention/features.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/error.h"
#include "kernels/workloads/attention/workload.h"

namespace attnsim {
namespace {

struct FeatureUse {
  AttentionFeature feature;
  std::string_view name;
  bool is_used;
};

std::array<FeatureUse, 7> uses_in(const Workload& work) {
  return {
      {{AttentionFeature::kScoreScale, "a score_scale other than 1 / sqrt(head_dim)", work.score_scale != 0},
       {AttentionFeature::kSoftCap, "soft-capping (soft_cap)", work.soft_cap != 0},
       {AttentionFeature::kSinks, "attention sinks (sinks)", !work.sinks.empty()},
       {AttentionFeature::kChunk, "chunked attention (chunk)", work.chunk != 0},
       {AttentionFeature::kValuesAreKeys, "latent attention, whose values are part of its keys (v_is_k)", work.v_is_k},
       {AttentionFeature::kFp8Cache, "an fp8 cache (kv_format)", work.kv_format == DataFormat::kFp8},
       {AttentionFeature::kPageTable, "a given page_table", work.page_table != nullptr}}};
}

}  // namespace

AttentionFeatures all_attention_features() {
  AttentionFeatures all;
  for (const FeatureUse& use : uses_in({})) all.push_back(use.feature);
  return all;
}

void refuse_unimplemented(const Workload& work, const AttentionFeatures& implemented, std::string_view advice) {
  std::vector<std::string_view> missing;
  for (const FeatureUse& use : uses_in(work)) {
    if (use.is_used && std::ranges::count(implemented, use.feature) == 0) missing.push_back(use.name);
  }
  if (missing.empty()) return;
  throw NotModelled(
      fmt::format("this kernel does not model {}{}{}", fmt::join(missing, " or "), advice.empty() ? "" : "; ", advice));
}

}  // namespace attnsim
