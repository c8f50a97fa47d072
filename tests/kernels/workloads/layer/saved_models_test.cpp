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
                                         "gemma4_moe_full", "wrapped_llama4", "llama4_nope", "kimi_k2"),
                         [](const auto& family) { return family.param; });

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
