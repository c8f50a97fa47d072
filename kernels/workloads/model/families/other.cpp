// Types that have no family of their own. The common fields give their attention, and their layers unless a feature
// below stops those. Their checkpoints are not read.
#include <utility>

#include "kernels/workloads/model/family.h"

namespace attnsim {

std::vector<ModelFamily> other_families() {
  using namespace model_feature;
  const ModelFeature layer_norm = {"LayerNorm", ModelPart::kLayer};
  const ModelFeature learned_positions = {"learned positions", ModelPart::kLayer};
  const auto family = [](std::string_view types, std::vector<ModelFeature> features, std::string_view defaults = "{}") {
    return ModelFamily{
        .types = types, .defaults = defaults, .unmodelled = std::move(features), .reads_checkpoints = false};
  };
  constexpr std::string_view kThreeWindowsInFour = R"({"sliding_window": 4096, "sliding_window_pattern": 4})";
  return {
      family("phi3 internlm internlm2 internlm3 aquila xverse exaone ernie4_5 helium seed_oss minicpm minicpm3", {}),
      family("smollm3", {}, R"({"no_rope_layer_interval": 4})"),
      family("chatglm glm", {}, R"({"partial_rotary_factor": 0.5})"),
      family("glm4", {kOtherNorms}),
      family("olmo stablelm", {layer_norm}),
      family("olmo2", {kOtherHeadNorms, kOtherNorms}),
      family("olmo3 exaone4", {kOtherHeadNorms, kOtherNorms}, kThreeWindowsInFour),
      family("cohere", {layer_norm, kParallel}),
      family("cohere2", {layer_norm, kParallel}, kThreeWindowsInFour),
      family("gpt2 gpt_bigcode opt", {layer_norm, kUngated, learned_positions}),
      family("gpt_neox gptj codegen phi falcon refinedweb refinedwebmodel starcoder2 persimmon nemotron mpt",
             {layer_norm, kUngated}),
      family("bloom", {layer_norm, kUngated, kAlibi}),
      family("deepseek_v4 ernie4_5_moe granitemoe mimo_v2_flash", {kOtherExperts}),
      family("olmoe minimax_m2", {kOtherExperts, kOtherHeadNorms}),
      family("phimoe dbrx", {kOtherExperts, layer_norm}),
      family("jamba bamba lfm2", {kRecurrent})};
}

}  // namespace attnsim
