// Models as transformers' save_pretrained writes them, against what it computes. golden/make_goldens.py made them.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "kernels/workloads/model/checkpoint/safetensors.h"
#include "tests/kernels/workloads/layer/layer_setup.h"
#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

class SavedModel : public testing::TestWithParam<std::string> {
 protected:
  static std::string path(const std::string& name) { return golden_layer(GetParam()) + "/" + name; }
  static std::uint64_t fact(const std::string& name) {
    return nlohmann::json::parse(read_file(path("facts.json"))).at(name).get<std::uint64_t>();
  }
  static std::string layer_words() {
    return fmt::format("weights={} input={} layer_index={}", path(""), path("input.npy"), fact("layer_index"));
  }
};

TEST_P(SavedModel, EitherSpellingOfItsConfigGivesTheOutputAndTheParameters) {
  for (const char* config : {"config.json", "short_config.json"}) {
    const Blocks made = layer_with(fmt::format("{} model={}", layer_words(), path(config)));
    EXPECT_LT(relative_error(output_of(made), array_in(path("output.npy"))), 0.006) << config;
    EXPECT_EQ(made.outline.model.value().parameters, fact("parameters")) << config;
  }
}

TEST_P(SavedModel, BothChipsGiveTheOutput) {
  const TempDir folder;
  for (const char* chip : {"h100", "blackhole"}) {
    expect_clean_run(fmt::format("kernel=layer chip={} {} --output {}", chip, layer_words(), folder.path("out.npy")));
    EXPECT_LT(relative_error(array_in(folder.path("out.npy")), array_in(path("output.npy"))), 0.02) << chip;
  }
}

INSTANTIATE_TEST_SUITE_P(Families, SavedModel,
                         testing::Values("mistral", "mixtral_stacked", "qwen2", "qwen3_moe", "gemma", "wrapped_gemma3",
                                         "gemma4_moe_full", "gemma4_small", "wrapped_llama4", "llama4_nope", "kimi_k2"),
                         [](const auto& family) { return family.param; });

TEST(SharedCache, ItsLayerAttendsWithoutAppendingOnBothChips) {
  for (const char* chip : {"h100", "blackhole"}) {
    const std::string keys = fmt::format("kernel=layer chip={} weights={} layer_index=3 kv_len=[45,9] q_len=[3,1]",
                                         chip, golden_layer("gemma4_small"));
    expect_clean_run(keys);
    EXPECT_THAT(run_keys(keys)["stages"].dump(), testing::Not(testing::HasSubstr("kv_append")));
  }
}

TEST(SharedCache, ItsQueriesAreThoseOfALayerWithItsOwnCache) {
  const auto queries = [](const std::string& index) {
    const Block block =
        layer_with("kv_len=9 model=" + golden_layer("gemma4_small") + " layer_index=" + index).blocks[0];
    const auto attend = std::ranges::find(block.graph.operations, "attention", &ops::Operation::stage);
    return evaluate_block(block).at(std::get<ops::Attend>(attend->work).queries);
  };
  EXPECT_LT(relative_error(queries("2"), queries("0")), 1e-6);
  EXPECT_LT(relative_error(queries("3"), queries("1")), 1e-6);
}

TEST(SharedCache, AStepOfFourKindsOfLayerRuns) {
  for (const char* chip : {"h100", "blackhole"})
    expect_clean_run(fmt::format("kernel=step chip={} kv_len=20 model={}", chip, golden_layer("gemma4_small")));
}

TEST(SharedCache, TakesNoMemoryOfItsOwn) {
  const Outline outline = step_with("kv_len=100 model=" + golden_layer("gemma4_small")).outline;
  // Keys and values in bf16: a window of 12 tokens of 16 columns, and 100 tokens of 32.
  EXPECT_EQ(outline.memory.value().cache_bytes, 2 * 2 * (12 * 16 + 100 * 32));
}

TEST(SharedCache, AnInputThatLacksWhatOtherLayersMakeIsRefused) {
  const std::string golden = golden_layer("gemma4_small");
  expect_refused_keys(fmt::format("kernel=layer weights={0} input={0}/input.npy layer_index=2", golden), 3,
                      "another layer's cache");
  expect_refused_keys(fmt::format("kernel=layer model={0} input={0}/input.npy hidden_size=32", golden), 3,
                      "add its 8 values");
}

TEST(DamagedModel, AWeightThatIsNotFiniteIsNamed) {
  const std::string golden = golden_layer("mistral");
  Inputs inputs;
  const auto header = read_safetensors_header(golden + "/model.safetensors", inputs);
  for (const std::string module : {"input_layernorm", "self_attn.k_proj", "mlp.up_proj"}) {
    const std::string tensor = fmt::format("model.layers.0.{}.weight", module);
    std::string bytes = read_file(golden + "/model.safetensors");
    bytes.replace(header.at(tensor).offset, 2, "\x80\x7F");
    const TempDir folder;
    const std::string weights = folder.write("model.safetensors", bytes);
    for (const char* chip : {"h100", "blackhole"}) {
      expect_refused_keys(
          fmt::format("kernel=layer chip={0} model={1} input={1}/input.npy weights={2}", chip, golden, weights), 2,
          fmt::format("'{}' in {} holds inf", tensor, weights));
    }
  }
}

}  // namespace
}  // namespace attnsim::test
