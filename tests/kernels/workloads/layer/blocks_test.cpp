// What the keys make of a model, and what is said of its size and its speed.
#include <fmt/format.h>

#include <array>

#include "base/error.h"
#include "kernels/workloads/model/models.h"
#include "tests/kernels/workloads/layer/layer_setup.h"

namespace attnsim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string stages_of(const Blocks& made) {
  std::vector<std::string> stages;
  for (const ops::Operation& operation : made.blocks.front().graph.operations) {
    if (stages.empty() || stages.back() != operation.stage) stages.push_back(operation.stage);
  }
  return fmt::to_string(fmt::join(stages, " "));
}

/// Of each product in order: its bits, with an f if it has floats.
std::string storage_of(const Blocks& made) {
  std::vector<std::string> all;
  const auto note = [&](const WeightStorage& storage) {
    all.push_back(fmt::format("{}{}", storage.bits, storage.type == WeightType::kFloat ? "f" : ""));
  };
  for (const Block& block : made.blocks) {
    for (const ops::Operation& operation : block.graph.operations) {
      if (const auto* product = std::get_if<ops::Product>(&operation.work)) note(product->storage);
      if (const auto* product = std::get_if<ops::GroupedProduct>(&operation.work)) note(product->storage);
    }
  }
  return fmt::to_string(fmt::join(all, " "));
}

std::string kinds_of(const std::string& keys) {
  std::string text;
  const Blocks made = step_with(keys);
  for (const Step::Layers& layers : made.outline.step->layers) text += fmt::format("{} {};", layers.count, layers.kind);
  return text;
}

TEST(Presets, HaveThePublishedNumberOfParameters) {
  // In billions. Of a multimodal model it is the text part, but for Llama 4, whose count has its small vision part too.
  const std::map<std::string, double> published = {
      {"deepseek-v3", 671},   {"falcon3-7b", 7.46},    {"gemma-2-27b", 27.2},     {"gemma-2-9b", 9.24},
      {"gemma-3-27b", 27.0},  {"gemma-3-4b", 3.88},    {"gemma-4-26b-a4b", 25.2}, {"gpt-oss-120b", 116.8},
      {"gpt-oss-20b", 20.9},  {"kimi-k2", 1040},       {"llama-2-7b", 6.74},      {"llama-3-70b", 70.6},
      {"llama-3-8b", 8.03},   {"llama-3.1-405b", 405}, {"llama-3.1-8b", 8.03},    {"llama-3-70b-tp8", 70.6 / 8},
      {"llama-3.2-1b", 1.23}, {"llama-4-scout", 109},  {"mistral-7b", 7.25},      {"mixtral-8x7b", 46.7},
      {"qwen2-7b", 7.62},     {"qwen3-0.6b", 0.6},     {"qwen3-235b-a22b", 235},  {"qwen3-30b-a3b", 30.5},
      {"qwen3-32b", 32.8},    {"qwen3-8b", 8.2}};
  for (const std::string& name : model_preset_names()) {
    const Outline outline = layer_with("model=" + name).outline;
    EXPECT_NEAR(static_cast<double>(outline.model->parameters.value()) / 1e9 / published.at(name), 1, 0.03) << name;
    EXPECT_THAT(outline.throughput->unmodelled, ElementsAre()) << name;
  }
  const ModelFacts mixtral = *layer_with("model=mixtral-8x7b").outline.model;
  EXPECT_EQ(mixtral.type, "mixtral");
  EXPECT_EQ(mixtral.parameters, 46'702'792'704U);
  EXPECT_EQ(mixtral.active_parameters, 46'702'792'704U - 32 * 6 * 3 * 4096ULL * 14336);
}

TEST(LayerKeys, ChangeTheStages) {
  const std::string attention =
      "attention_norm qkv_projection rope kv_append attention output_projection attention_residual";
  EXPECT_EQ(stages_of(layer_with("")),
            attention + " mlp_norm gate_up_projection silu_gate down_projection mlp_residual");
  EXPECT_EQ(stages_of(layer_with("model=qwen3-8b qk_norm=false mlp=false")), attention);
  EXPECT_THAT(stages_of(layer_with("qk_norm=true")), HasSubstr("qkv_projection qk_norm rope"));
  EXPECT_THAT(stages_of(layer_with("experts=4 experts_per_token=2")),
              HasSubstr("mlp_norm router top_k gate_up_projection silu_gate down_projection expert_sum mlp_residual"));
  EXPECT_EQ(stages_of(layer_with("model=mixtral-8x7b experts=0")), stages_of(layer_with("")));
  EXPECT_EQ(stages_of(experts_with("model=deepseek-v3")),
            "top_k gate_up_projection silu_gate down_projection expert_sum");
}

TEST(LayerKeys, SetTheSizes) {
  EXPECT_EQ(experts_with("batch=3 hidden_size=64 experts=8 experts_per_token=2 expert_size=32").flops,
            2 * 3 * 2 * 3 * 64 * 32);
  EXPECT_EQ(experts_with("model=mixtral-8x7b mlp_size=32").flops,
            experts_with("model=mixtral-8x7b expert_size=32").flops);
  EXPECT_EQ(
      layer_with("qkv_bias=true").outline.model->parameters.value() - layer_with("").outline.model->parameters.value(),
      32 * 48 * 128);
  EXPECT_THAT([] { experts_with(""); }, ThrowsMessage<InputError>(HasSubstr("no experts")));
  EXPECT_THAT([] { layer_with("experts=4"); }, ThrowsMessage<InputError>(HasSubstr("experts_per_token")));
  EXPECT_THAT([] { layer_with("model=mixtral-8x7b experts=1"); }, ThrowsMessage<InputError>(HasSubstr("exceed")));
}

TEST(LayerKeys, TheDefaultLayerIsTheFirstOfTheCommonestKind) {
  EXPECT_THAT(layer_with("model=deepseek-v3").outline.description, HasSubstr("layer 3: "));
  EXPECT_THAT(layer_with("model=deepseek-v3 layer_index=2").outline.description, HasSubstr("MLP 18432"));
  EXPECT_EQ(layer_with("model=gemma-3-27b").blocks.front().attention->window, 1024);
  EXPECT_EQ(layer_with("model=gemma-3-27b layer_index=5").blocks.front().attention->window, 0);
}

TEST(LayerKeys, WeightsFollowTheConfigUnlessKeysSayOtherwise) {
  EXPECT_EQ(storage_of(layer_with("model=gpt-oss-20b")), "16 16 16 4f 4f");
  EXPECT_EQ(storage_of(layer_with("model=gpt-oss-20b weight_bits=4")), "16 16 16 4f 4f");
  EXPECT_EQ(storage_of(layer_with("model=gpt-oss-20b weight_bits=8")), "8 8 16 8 8");
  EXPECT_EQ(storage_of(layer_with("model=deepseek-v3 layer_index=0")), "8f 8f 8f 8f 8f");
  EXPECT_EQ(storage_of(layer_with("model=deepseek-v3 layer_index=0 weight_type=int down_bits=16")), "8 8 8 8 16");
  EXPECT_EQ(storage_of(step_with("weight_bits=4 attention_bits=8")), "8 8 4 4 16");
  EXPECT_EQ(storage_of(step_with("head_bits=8 weight_type=float")), "16 16 16 16 8f");
}

TEST(ModelSpeed, ALayerGivesItOnlyIfAllAreAlikeAndFit) {
  const auto why = [](const std::string& keys) { return layer_with(keys).outline.throughput->why_unknown; };
  EXPECT_EQ(why(""), "");
  EXPECT_EQ(why("model=gemma-3-4b kv_len=1024"), "");
  EXPECT_THAT(why("model=gemma-3-4b kv_len=1025"), HasSubstr("differ"));
  EXPECT_THAT(why("model=llama-3-70b"), HasSubstr("does not fit"));
  EXPECT_EQ(why("model=llama-3-70b weight_bits=4"), "");
  EXPECT_EQ(layer_with("q_len=[1,4]").outline.throughput->tokens, 5);
}

TEST(ModelSpeed, AStepHasEachKindOnceAndThenTheHead) {
  EXPECT_EQ(kinds_of(""), "32 dense;");
  EXPECT_EQ(kinds_of("model=gemma-3-27b"), "52 sliding;10 full;");
  EXPECT_EQ(kinds_of("model=llama-4-scout weight_bits=4"), "36 chunked;12 full;");
  EXPECT_EQ(kinds_of("model=deepseek-v3 experts=8"), "3 dense;58 experts;");
  const Blocks made = step_with("model=gpt-oss-20b batch=3");
  ASSERT_EQ(made.blocks.size(), 3);
  EXPECT_EQ(made.blocks[0].prefix + made.blocks[1].prefix + made.blocks[2].prefix, "sliding.full.head.");
  EXPECT_EQ(made.blocks[2].graph[made.blocks[2].graph.output].columns(), 201088);
}

TEST(ModelMemory, CountsTheWeightsTheCacheAndItsWaste) {
  constexpr std::uint64_t kToken = 32 * 2 * 8 * 128 * 2;
  const auto cache_of = [](const std::string& keys) {
    const MemoryNeeds memory = *step_with(keys).outline.memory;
    return std::array{memory.cache_bytes, memory.cache_waste_bytes};
  };
  EXPECT_EQ(step_with("").outline.memory->weight_bytes, 2 * 8'030'261'248U);
  EXPECT_THAT(cache_of("kv_len=[100,257] page_size=256"), ElementsAre(357 * kToken, (156 + 255) * kToken));
  EXPECT_THAT(cache_of("kv_len=[100,257]"), ElementsAre(357 * kToken, 157 * kToken));
  EXPECT_THAT(cache_of("kv_len=100 kv_format=fp8"), ElementsAre(50 * kToken, 0));
  EXPECT_THAT(cache_of("kv_len=100 window=40 page_size=32"), ElementsAre(40 * kToken, (96 - 40) * kToken));
  EXPECT_THAT(cache_of("model=deepseek-v3 experts=8 kv_len=10"), ElementsAre(61 * 10 * 576 * 2, 0));
  const TempDir folder;
  const std::string table = folder.write("table.npy", to_npy({{2, 2}, {0, 1, 0, 2}}));
  EXPECT_THAT(cache_of("kv_len=[40,50] page_size=32 page_table=" + table), ElementsAre(58 * kToken, 38 * kToken));
}

TEST(ModelMemory, AStepThatDoesNotFitIsToldWhatWould) {
  // 80 GB less the weights hold 487,819 tokens.
  EXPECT_THAT([] { step_with("batch=64"); },
              ThrowsMessage<InputError>(HasSubstr("batch=59, or with kv_len=7622, or with weight_bits=8")));
  EXPECT_NO_THROW(step_with("batch=59"));
  EXPECT_NO_THROW(step_with("batch=64 kv_len=7622"));
  EXPECT_THAT([] { step_with("model=deepseek-v3"); },
              ThrowsMessage<InputError>(HasSubstr("fit with the memory of 9 such chips")));
}

TEST(HybridModel, OnlyItsOrdinaryLayersRun) {
  const TempDir folder;
  for (const std::string types :
       {R"("model_type": "qwen3_5_text")", R"("layer_types": ["folded", "mamba", "mamba", "attention"])"}) {
    const std::string model = "model=" + folder.write("config.json", R"({"hidden_size": 64, "num_attention_heads": 2,
        "intermediate_size": 64, "num_hidden_layers": 4, "vocab_size": 9, )" +
                                                                         types + "}");
    EXPECT_THAT([&] { layer_with(model); }, ThrowsMessage<NotModelled>(HasSubstr("layer_index=3")));
    EXPECT_THROW(layer_with(model + " layer_index=0"), NotModelled);
    EXPECT_THROW(step_with(model), NotModelled);
    const Outline outline = layer_with(model + " layer_index=3").outline;
    EXPECT_EQ(outline.throughput->layers, 0);
    EXPECT_FALSE(outline.model->parameters || outline.memory);
  }
}

}  // namespace
}  // namespace attnsim::test
