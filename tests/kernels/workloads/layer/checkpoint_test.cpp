#include "kernels/workloads/model/checkpoint/checkpoint.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/error.h"
#include "tests/kernels/workloads/layer/layer_setup.h"
#include "tests/kernels/workloads/layer/tensor_file.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class CheckpointFiles : public testing::Test {
 protected:
  Checkpoint open(const std::string& bytes) { return {folder_.write("w.safetensors", bytes), inputs_}; }

  /// A golden layer's tensors as layer 7, with attention and the rest in two shards. A third shard is not there.
  void write_shards(const std::string& family, const std::string& extra_tensor = "") {
    Inputs source;
    std::array<TensorFile, 2> shards;
    nlohmann::json index = {{"weight_map", {{"model.layers.8.mlp.up_proj.weight", "2.safetensors"}}}};
    if (!extra_tensor.empty()) index["weight_map"][extra_tensor] = "2.safetensors";
    for (const auto& [old_name, entry] : read_safetensors_header(golden_layer(family) + "/model.safetensors", source)) {
      if (!old_name.starts_with("model.layers.0.")) continue;
      const std::string name = "model.layers.7" + old_name.substr(std::string("model.layers.0").size());
      const std::size_t shard = name.find("self_attn") == std::string::npos ? 1 : 0;
      const std::string_view bytes = *source.part(entry.file, entry.offset, entry.bytes);
      shards.at(shard).add(name, entry.type, entry.shape, std::vector<char>(bytes.begin(), bytes.end()));
      index["weight_map"][name] = fmt::format("{}.safetensors", shard);
    }
    for (const std::size_t shard : {0, 1})
      folder_.write(fmt::format("{}.safetensors", shard), shards.at(shard).bytes());
    folder_.write("model.safetensors.index.json", index.dump());
    nlohmann::json config = nlohmann::json::parse(read_file(golden_layer(family) + "/config.json"));
    config["num_hidden_layers"] = 9;
    folder_.write("config.json", config.dump());
  }

  TempDir folder_;
  Inputs inputs_;
};

TEST_F(CheckpointFiles, ReadsEachTypeOfFloat) {
  Checkpoint checkpoint = open(TensorFile()
                                   .add<std::uint16_t>("bf16", "BF16", {2}, {0, 0xBFC0})
                                   .add<std::uint16_t>("f16", "F16", {2}, {0, 0xBE00})
                                   .add<float>("f32", "F32", {2, 1, 2}, {1, 2, 3, -1.5})
                                   .bytes());
  EXPECT_EQ(checkpoint.tensor("bf16", {2}, {})(0, 1), -1.5);
  EXPECT_EQ(checkpoint.tensor("f16", {2}, {})(0, 1), -1.5);
  EXPECT_EQ(checkpoint.tensor("f32", {1, 2}, TensorSlice{1, 2})(0, 1), -1.5);
}

TEST_F(CheckpointFiles, Fp8TakesTheScaleOfItsBlockRowOrTensor) {
  const std::vector<std::uint8_t> threes(130 * 200, 0x44);
  std::vector<float> of_rows(130, 1);
  of_rows.back() = 5;
  Checkpoint checkpoint = open(TensorFile()
                                   .add("a.weight", "F8_E4M3", {130, 200}, threes)
                                   .add<float>("a.weight_scale_inv", "F32", {2, 2}, {1, 2, 4, 8})
                                   .add("b.weight", "F8_E4M3", {130, 200}, threes)
                                   .add("b.weight_scale", "F32", {130, 1}, of_rows)
                                   .add("c.weight", "F8_E4M3", {130, 200}, threes)
                                   .add<float>("c.weight_scale", "F32", {}, {7})
                                   .bytes());
  const Checkpoint::Reader blocks = checkpoint.tensor("a.weight", {130, 200}, {});
  EXPECT_THAT((std::array{blocks(127, 127), blocks(127, 128), blocks(128, 127), blocks(129, 199)}),
              testing::ElementsAre(3, 6, 12, 24));
  EXPECT_EQ(checkpoint.tensor("b.weight", {130, 200}, {})(128, 199), 3);
  EXPECT_EQ(checkpoint.tensor("b.weight", {130, 200}, {})(129, 199), 15);
  EXPECT_EQ(checkpoint.tensor("c.weight", {130, 200}, {})(129, 199), 21);
}

TEST_F(CheckpointFiles, Mxfp4HasItsFirstValueInTheLowHalfOfAByte) {
  // 0xF3 holds 1.5 and then -6.
  Checkpoint checkpoint = open(TensorFile()
                                   .add("w_blocks", "U8", {2, 1, 2, 16}, std::vector<std::uint8_t>(64, 0xF3))
                                   .add<std::uint8_t>("w_scales", "U8", {2, 1, 2}, {1, 1, 127, 125})
                                   .bytes());
  const Checkpoint::Reader values = checkpoint.tensor("w", {1, 64}, TensorSlice{1, 2});
  EXPECT_THAT((std::array{values(0, 30), values(0, 31), values(0, 32), values(0, 63)}),
              testing::ElementsAre(1.5, -6, 0.375, -1.5));
}

TEST_F(CheckpointFiles, SaysWhatIsWrongWithAFile) {
  const std::string good = TensorFile().add<float>("w", "F32", {2}, {1, 2}).bytes();
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "cut short"},
      {good.substr(0, 20), "cut short"},
      {good.substr(0, good.size() - 1), "cut short"},
      {"version https://git-lfs.github.com/spec/v1", "Git LFS"},
      {"PK some other format", "not a safetensors file"},
      {TensorFile::with_header("[]"), "not a safetensors file"},
      {TensorFile::with_header(R"({"w": {"dtype": "F32", "shape": [2]}})"), "data_offsets"},
      {TensorFile::with_header(R"({"w": {"dtype": "F32", "shape": [2], "data_offsets": [8, 0]}})"), "data_offsets"},
      {TensorFile().add<float>("w", "F32", {2}, {1}).bytes(), "do not make its shape"},
      {TensorFile().add<float>("w", "F32", {3}, {1, 2, 3}).bytes(), "the model needs (2,)"},
      {TensorFile().add<float>("v", "F32", {2}, {1, 2}).bytes(), "no tensor 'w'"}};
  for (const auto& one : cases) {
    inputs_ = Inputs();
    EXPECT_THAT([&] { open(one.first).tensor("w", {2}, {}); }, ThrowsMessage<InputError>(HasSubstr(one.second)));
  }
}

TEST_F(CheckpointFiles, RefusesOtherQuantisationByName) {
  Checkpoint checkpoint =
      open(TensorFile().add<char>("a.weight", "I8", {2}, {1, 2}).add<int>("b.qweight", "I32", {1}, {0}).bytes());
  EXPECT_THAT([&] { checkpoint.tensor("a.weight", {2}, {}); }, ThrowsMessage<NotModelled>(HasSubstr("I8")));
  EXPECT_THAT([&] { checkpoint.tensor("b.weight", {2}, {}); }, ThrowsMessage<NotModelled>(HasSubstr("b.qweight")));
}

TEST_F(CheckpointFiles, ALayerNeedsOnlyItsOwnShards) {
  write_shards("mixtral");
  const std::string keys = fmt::format("weights={} input={}/input.npy", folder_.path(), golden_layer("mixtral"));
  EXPECT_LT(
      relative_error(output_of(layer_with(keys + " layer_index=7")), array_in(golden_layer("mixtral") + "/output.npy")),
      0.006);
  EXPECT_THAT([&] { layer_with(keys); }, ThrowsMessage<InputError>(HasSubstr("no tensor of layer 0")));
}

TEST_F(CheckpointFiles, ATensorThatTheConfigDoesNotExplainIsRefused) {
  write_shards("llama", "model.layers.7.self_attn.q_norm.weight");
  EXPECT_THAT([&] { layer_with("layer_index=7 weights=" + folder_.path()); },
              ThrowsMessage<NotModelled>(HasSubstr("q_norm")));
}

TEST_F(CheckpointFiles, SoIsOneOfAnExpertThatGetsAToken) {
  write_shards("mixtral", "model.layers.7.block_sparse_moe.experts.7.w1.bias");
  const std::string keys = "layer_index=7 routing=balanced weights=" + folder_.path();
  EXPECT_NO_THROW(layer_with(keys + " batch=1"));
  EXPECT_THAT([&] { layer_with(keys + " batch=4"); }, ThrowsMessage<NotModelled>(HasSubstr("experts.7.w1.bias")));
}

TEST_F(CheckpointFiles, OnlyTheExpertsThatGetATokenAreAskedFor) {
  const auto bytes_read = [](const std::string& family, const std::string& batch) {
    Settings settings({{"weights", golden_layer(family)}, {"routing", "balanced"}, {"batch", batch}}, layer_keys());
    Inputs inputs;
    layer_blocks(settings, inputs, {1, [](const WeightStorage& /*storage*/) { return 2.0; }, {}});
    std::size_t bytes = 0;
    for (const auto& part : inputs.parts()) bytes += part.second->size();
    return bytes;
  };
  EXPECT_EQ(bytes_read("mixtral", "2") - bytes_read("mixtral", "1"), 2 * (3 * 128 * 96) * 2);
  EXPECT_EQ(bytes_read("gpt_oss", "2") - bytes_read("gpt_oss", "1"), 4 * (3 * 128 * 64 + 2 * 128) * 2);
}

TEST_F(CheckpointFiles, AnInputMustSuitTheLayer) {
  const auto with_input = [&](const Array& array, const std::string& keys) {
    return [=, this] { layer_with("hidden_size=4 input=" + folder_.write("x.npy", to_npy(array)) + " " + keys); };
  };
  const Array fine = {{2, 3, 4}, std::vector<float>(24)};
  EXPECT_THAT(with_input({{2, 2}, {1, 2, 3, 4}}, ""), ThrowsMessage<InputError>(HasSubstr("[batch, tokens, hidden]")));
  EXPECT_THAT(with_input({{1, 1, 4}, {1, NAN, 3, 4}}, ""), ThrowsMessage<InputError>(HasSubstr("element 1")));
  EXPECT_THAT(with_input(fine, "hidden_size=8"), ThrowsMessage<InputError>(HasSubstr("hidden size is 8")));
  EXPECT_THAT(with_input(fine, "batch=3"), ThrowsMessage<InputError>(HasSubstr("batch is 3")));
  EXPECT_THAT(with_input(fine, "kv_len=4"), ThrowsMessage<InputError>(HasSubstr("kv_len is 4")));
  EXPECT_NO_THROW(with_input(fine, "q_len=3")());
}

}  // namespace
}  // namespace attnsim::test
