// The check of attention's values: a single wrong key fails it at any length, and honest rounding passes.
#include <fmt/format.h>

#include "base/files/files.h"
#include "base/files/npy.h"
#include "models/common/numbers/normal.h"
#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

void expect_mismatch(const std::string& keys, const std::string& reason = "") {
  const nlohmann::json result = run_keys(keys);
  EXPECT_EQ(result["status"], "mismatch") << keys << "\n" << result["check"];
  EXPECT_THAT(result["check"]["detail"].get<std::string>(), HasSubstr(reason)) << keys;
}

/// A copy of a built-in part with one change, as the key that puts it in the part's place.
std::string changed_part(const TempDir& folder, const std::string& kernel, const std::string& part,
                         const std::string& before, const std::string& after) {
  std::string text = read_file(source_path(fmt::format("kernels/tensix/{}/device/{}.cpp", kernel, part)));
  text.replace(text.find(before), before.size(), after);
  return fmt::format("kernel={} {}={}", kernel, part, folder.write(part + ".cpp", text));
}

class PlantedError : public SeededKeys {
 protected:
  /// Of 3,000 to 20,000 keys, and no whole number of blocks.
  const std::uint64_t length_ = 64 * (46 + up_to(260)) + 2 + up_to(29);
  const std::string shape_ = fmt::format(" heads=2 kv_heads=2 head_dim=64 kv_len={} seed={} ", length_, GetParam());
  const std::string gpu_ =
      "chip=h100 page_size=128 kernel=" + source_path("tests/kernels/gpu/planted_errors.cpp") + shape_;
  TempDir folder_;
};

TEST_P(PlantedError, AKeyLostOrLetInAtEitherEndIsAMismatch) {
  expect_clean_run(gpu_);
  for (const char* error : {"move_first=1", "move_first=2", "move_end=-1", "move_end=-4", "move_end=1"})
    expect_mismatch(gpu_ + "param." + error);
}

TEST_P(PlantedError, AWindowThatIsOneKeyOffIsAMismatch) {
  const std::string windowed = fmt::format("{}window={}", gpu_, length_ - 2 - up_to(200));
  expect_clean_run(windowed);
  expect_mismatch(windowed + " param.move_first=1");
  expect_mismatch(windowed + " param.move_first=-1");
}

TEST_P(PlantedError, AnyKeyOrBlockThatIsLostOrDoubledIsAMismatch) {
  for (const int times : {0, 2}) {
    expect_mismatch(fmt::format("{}param.times={} param.count=1 param.from={}", gpu_, times, up_to(length_ - 1)));
    expect_mismatch(fmt::format("{}param.times={} param.count=16 param.from={}", gpu_, times, 16 * up_to(100)));
  }
}

TEST_P(PlantedError, AScaleThatIsOnePercentOffOrSwappedHeadsAreAMismatch) {
  expect_mismatch(gpu_ + "param.scale_permille=10", "worst at sequence 0, head 1");
  expect_mismatch(gpu_ + "param.swaps_heads=1", "worst at");
}

TEST_P(PlantedError, AKernelThatRoundsItsScoresPassesUnlessItAlsoLosesAKey) {
  expect_clean_run(gpu_ + "param.rounds_scores=1");
  expect_mismatch(gpu_ + "param.rounds_scores=1 param.move_end=-1");
}

TEST_P(PlantedError, ATensixReaderWhoseTailMaskIsOneKeyOffIsAMismatch) {
  const std::string mask = "fta_tail_slot_source_tile(&shape_)";
  for (const char* step : {" - 1", " + 1"})
    expect_mismatch(changed_part(folder_, "resident_decode", "reader", mask, mask + step) + shape_);
}

TEST_P(PlantedError, ATensixReaderThatTakesOneBlockTwiceIsAMismatch) {
  expect_mismatch(changed_part(folder_, "flash_decode", "reader", "job, block)", "job, block == 9 ? 8 : block)") +
                  shape_ + "block_tiles=1");
}

INSTANTIATE_TEST_SUITE_P(Seeds, PlantedError, testing::Range(0, 3));

TEST(AttentionCheck, TheVerdictSaysThatAKeyIsLostWhereTheWholeErrorIsSmall) {
  expect_mismatch("chip=h100 page_size=128 heads=4 kv_heads=1 head_dim=32 kv_len=128k param.move_end=-1 kernel=" +
                      source_path("tests/kernels/gpu/planted_errors.cpp"),
                  "a key is lost, doubled or let in");
}

TEST(AttentionCheck, TritonsPaddingFaultIsAMismatchInALongCache) {
  const std::string keys = "chip=h100 kernel=triton_sdpa q_len=16 kv_len=8129 heads=2 kv_heads=2 block_n=64 block_m=64";
  expect_mismatch(keys, "63 padding keys");
  expect_clean_run(keys + " mask_kv_tail=true");
}

TEST(AttentionCheck, ALayerWhoseAttentionLosesAKeyNamesThatStage) {
  const TempDir folder;
  const std::string reader =
      "#include \"attnsim/common/flash_reader.h\"\n"
      "void kernel_main() { flash::read_jobs([](auto& reader, auto cb, auto job, uint32_t block) {\n"
      "  reader.fetch(cb, job, block);\n"
      "  auto* first_row = reinterpret_cast<volatile uint32_t*>(get_write_ptr(cb));\n"
      "  for (int i = 0; i < 8 && cb == flash::kValues && block == 20; ++i) first_row[i] = 0;\n"
      "}); }\n";
  expect_mismatch("kernel=layer hidden_size=64 mlp=false heads=4 kv_heads=1 head_dim=32 kv_len=16k reader=" +
                      folder.write("reader.cpp", reader),
                  "first wrong after attention,");
}

TEST(AttentionCheck, TheVerdictSaysHowMuchOfTheErrorIsRounding) {
  for (const std::string keys : {"chip=h100", "kernel=flash_decode", "kernel=flash_decode fidelity=LoFi"}) {
    const nlohmann::json check = run_keys(keys + " kv_len=500")["check"];
    EXPECT_NEAR(check["rel_error"].get<double>() / check["rounding"].get<double>(), 0.85, 0.35) << keys;
  }
  EXPECT_THAT(run_cli({"run", "chip=h100", "kv_len=500"}).out, HasSubstr("(rounding can explain 0."));
}

TEST(AttentionCheck, FlashDecodesSumsDoNotDriftOverALongCache) {
  const nlohmann::json check = run_keys("kernel=flash_decode heads=4 kv_heads=2 kv_len=32k tensors=normal")["check"];
  EXPECT_EQ(check["passed"], true);
  EXPECT_LT(check["rel_error"], 0.017);
}

TEST(AttentionCheck, TheKindOfRandomTensorsChangesNoCycle) {
  for (const std::string keys : {"chip=h100 kv_len=300", "kernel=flash_decode kv_len=300"}) {
    const nlohmann::json probing = run_keys(keys);
    const nlohmann::json normal = run_keys(keys + " tensors=normal");
    EXPECT_EQ(probing["cycles"], normal["cycles"]);
    EXPECT_NE(probing["check"]["rel_error"], normal["check"]["rel_error"]);
  }
}

TEST(AttentionCheck, ATraceOfAnEarlierReleaseIsReplayedWithItsPlainTensors) {
  const std::string trace = source_path("tests/sim/samples/0.1.0/gpu_ok.trace");
  const auto error = [](const std::vector<std::string>& arguments) {
    return run_cli(arguments).json()["check"]["rel_error"];
  };
  const nlohmann::json recorded = error({"replay", trace, "--json"});
  EXPECT_EQ(recorded, error({"replay", trace, "tensors=normal", "--json"}));
  EXPECT_NE(recorded, error({"replay", trace, "tensors=probing", "--json"}));
}

/// Tensors as real models have them.
class OwnTensors : public SeededKeys {
 protected:
  static constexpr std::size_t kDim = 64;

  /// Channel 5 is `outlier` times as large as the rest, and lies off zero by that much less one.
  std::string tensor(const std::string& key, std::size_t length, float deviation, float outlier) {
    Array array = {{1, 2, length, kDim}, std::vector<float>(2 * length * kDim)};
    fill_normal(up_to(UINT32_MAX), 0, array.values, deviation);
    for (std::size_t i = 5; i < array.values.size(); i += kDim)
      array.values[i] = array.values[i] * outlier + outlier - 1;
    return fmt::format(" {}={}", key, folder_.write(key + ".npy", to_npy(array)));
  }

  std::string tensors(float score_deviation, float outlier) {
    const std::size_t length = 100 + up_to(3000);
    const std::array keys = {tensor("query", 1, score_deviation, outlier / 2 + 0.5F), tensor("key", length, 1, outlier),
                             tensor("value", length, 1, outlier)};
    return fmt::format("{}", fmt::join(keys, ""));
  }

 private:
  TempDir folder_;
};

TEST_P(OwnTensors, RightKernelsPassWithLargeScoresOrOutlierChannels) {
  for (const auto& [deviation, outlier] : {std::pair(2.0F, 1.0F), std::pair(4.0F, 1.0F), std::pair(1.0F, 8.0F)}) {
    const std::string keys = tensors(deviation, outlier);
    for (const char* kernel : {"chip=h100", "kernel=flash_decode", "kernel=flash_prefill", "kernel=resident_decode"})
      expect_clean_run(kernel + keys);
  }
}

TEST_P(OwnTensors, AWrongScaleStillFailsWithLargeScores) {
  expect_mismatch("chip=h100 page_size=128 param.scale_permille=10 kernel=" +
                  source_path("tests/kernels/gpu/planted_errors.cpp") + tensors(2, 1));
}

INSTANTIATE_TEST_SUITE_P(Seeds, OwnTensors, testing::Range(0, 3));

class TinyOutput : public SeededKeys {};

TEST_P(TinyOutput, IsNotCalledWrongWhereItsValuesHappenToCancel) {
  for (const char* keys : {"kernel=flash_decode v_head_dim=1", "kernel=resident_decode head_dim=2 fidelity=HiFi2",
                           "kernel=layer head_dim=32 hidden_size=64 mlp_size=1"})
    expect_clean_run(fmt::format("{} heads=1 kv_len={} seed={}", keys, up_to(2000), GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Seeds, TinyOutput, testing::Range(0, 8));

}  // namespace
}  // namespace attnsim::test
