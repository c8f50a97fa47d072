// gemm on a GPU: its packed weights, its values and its choices.
#include <fmt/format.h>

#include <fstream>

#include "kernels/gpu/gemm/product.h"
#include "tests/support/kernel_runs.h"

namespace attnsim::test {
namespace {

using testing::HasSubstr;

const std::string kGpuGemm = "chip=h100 kernel=gemm ";

TEST(PackedLayout, EqualsMachetesTemplate) {
  std::ifstream table(source_path("tests/measured/machete_layout.csv"));
  std::string line;
  std::getline(table, line);
  int rows = 0;
  for (; std::getline(table, line); ++rows) {
    const std::vector<std::string> cells = split(line, ",");
    const gemm::PackedLayout layout = {.cooperative = cells[1] == "1", .interleaved = cells[0] == "w4a16"};
    for (std::uint32_t k = 0; k < 128; ++k)
      ASSERT_EQ(layout.offset(std::stoul(cells[2]), k, 256), std::stoul(cells[3 + k])) << line;
  }
  EXPECT_EQ(rows, 16);
}

/// The digests are of all the offsets that the template gives for a 256 x 128 matrix, row by row.
TEST(PackedLayout, EveryVariantHasTheTemplatesDigest) {
  const std::vector<std::pair<gemm::PackedLayout, std::uint64_t>> digests = {
      {{false, true, 8}, 0xA8FE4BE4DBE70000},   {{true, true, 8}, 0x2C8CE70A8F5E0000},
      {{false, false, 8}, 0xFC68EC6A218C0000},  {{true, false, 8}, 0x7A9C828CD7618000},
      {{false, true, 16}, 0x5D101CB8CD6CC000},  {{true, true, 16}, 0x9B40A1B7DF1C4000},
      {{false, false, 16}, 0xE57C369F2CD20000}, {{true, false, 16}, 0xDCA68B17CE540000}};
  for (const auto& [layout, expected] : digests) {
    std::uint64_t digest = 0;
    for (std::uint32_t i = 0; i < 256 * 128; ++i)
      digest = (digest ^ layout.offset(i / 128, i % 128, 256)) * 0x100000001B3;
    EXPECT_EQ(digest, expected);
  }
}

TEST(PackedLayout, MemoryHoldsEachWeightAtItsOffset) {
  const Matrix exact = Matrix::weights(1, 128, 256);
  const auto bytes_in = [&](bool prepacked) {
    gpu::Program program;
    gemm::place_weights(program, "weights", exact, {.bits = 4, .prepacked = prepacked});
    std::vector<std::uint8_t> bytes(program.buffers[0].bytes);
    program.buffers[0].content->generate(0, bytes);
    return bytes;
  };
  const auto nibble = [](const auto& bytes, std::uint64_t index) { return bytes[index / 2] >> (4 * (index % 2)) & 15; };
  const std::vector<std::uint8_t> plain = bytes_in(false);
  const std::vector<std::uint8_t> packed = bytes_in(true);
  EXPECT_NE(plain, packed);
  for (std::uint32_t i = 0; i < 256 * 128; ++i)
    ASSERT_EQ(nibble(packed, gemm::PackedLayout().offset(i / 128, i % 128, 256)), nibble(plain, i)) << i;
}

constexpr gemm::WeightFormat kFp8 = {.bits = 8, .type = WeightType::kFloat};
constexpr gemm::WeightFormat kMxfp4 = {.bits = 4, .type = WeightType::kFloat, .group_size = gemm::kMxGroup};

Matrix as_stored(const Matrix& exact, const gemm::WeightFormat& format) {
  gpu::Program program;
  return gemm::place_weights(program, "weights", exact, format).meaning();
}

TEST(QuantisedWeights, AreAsNearTheExactOnesAsTheirFormatAllowsWhateverTheirSize) {
  const std::vector<std::pair<gemm::WeightFormat, double>> errors = {
      {{.bits = 4, .group_size = 128}, 0.11},
      {{.bits = 4, .group_size = 128, .zero_points = true}, 0.10},
      {{.bits = 8, .group_size = 128}, 0.0064},
      {kFp8, 0.0265},
      {kMxfp4, 0.115}};
  for (const auto& [format, error] : errors) {
    for (const double deviation : {1e-3, 30.0}) {
      const Matrix exact = Matrix::random(1, 250, 200, deviation);
      const Check check = compare_matrices(as_stored(exact, format).to_array(), exact.to_array(), 1);
      EXPECT_NEAR(check.rel_error / error, 1, 0.1) << format.describe();
    }
  }
}

TEST(QuantisedWeights, ThatAreAlreadyInAFloatFormatStayAsTheyAre) {
  for (const gemm::WeightFormat& format : {kFp8, kMxfp4}) {
    const Matrix once = as_stored(Matrix::weights(1, 96, 130), format);
    EXPECT_LT(compare_matrices(as_stored(once, format).to_array(), once.to_array(), 1).rel_error, 1e-6);
  }
}

class RandomGpuGemm : public SeededKeys {};

TEST_P(RandomGpuGemm, IsRightInBf16) {
  const std::vector<std::string> keys = {fmt::format("m={}", up_to(GetParam() % 2 == 0 ? 20 : 300)),
                                         fmt::format("n={}", 8 + up_to(600)),
                                         fmt::format("k={}", 200 + up_to(1500)),
                                         one_of("seed=1 splits=1 splits=3 scheduler=stream_k"),
                                         one_of("stages=2 block_n=64 block_m=64"),
                                         one_of("chip.sms=3 chip.sms=10 chip.sms=132"),
                                         fmt::format("jitter={}", GetParam())};
  expect_clean_run(fmt::format("{}{}", kGpuGemm, fmt::join(keys, " ")));
}

TEST_P(RandomGpuGemm, IsRightWithNarrowWeights) {
  const std::vector<std::string> keys = {fmt::format("m={}", up_to(GetParam() % 2 == 0 ? 20 : 300)),
                                         fmt::format("n={}", up_to(768)),
                                         fmt::format("k={}", 100 + up_to(2000)),
                                         one_of("weight_bits=4 weight_bits=8"),
                                         one_of("weight_layout=plain interleave=true interleave=false tma_rows=narrow"),
                                         one_of("cooperative=true cooperative=false"),
                                         one_of("zero_points=true zero_points=false"),
                                         one_of("group_size=0 group_size=32 group_size=64 group_size=256"),
                                         one_of("stages=2 block_n=256 scheduler=stream_k"),
                                         one_of("chip.sms=3 chip.sms=10 chip.sms=132"),
                                         fmt::format("jitter={}", GetParam())};
  expect_clean_run(fmt::format("{}{}", kGpuGemm, fmt::join(keys, " ")));
}

TEST_P(RandomGpuGemm, IsRightInFp8AndMxfp4) {
  const bool is_fp8 = GetParam() % 3 != 0;
  const std::vector<std::string> keys = {
      fmt::format("m={}", up_to(GetParam() % 2 == 0 ? 20 : 300)),
      fmt::format("n={}", 8 + up_to(600)),
      fmt::format("k={}", 400 + up_to(2000)),
      is_fp8 ? "weight_bits=8" : "weight_bits=4",
      one_of(is_fp8 ? "seed=1 splits=3 scheduler=stream_k block_n=80" : "weight_layout=plain block_n=256 seed=1"),
      one_of("bias=true bias=false"),
      one_of("chip.sms=3 chip.sms=10 chip.sms=132")};
  expect_clean_run(fmt::format("{}weight_type=float {}", kGpuGemm, fmt::join(keys, " ")));
}

TEST_P(RandomGpuGemm, IsRightWithSeveralMatrices) {
  const std::vector<std::string> keys = {fmt::format("m={}", 6 + up_to(GetParam() % 2 == 0 ? 20 : 300)),
                                         fmt::format("matrices={}", 1 + up_to(5)),
                                         fmt::format("n={}", 8 + up_to(300)),
                                         fmt::format("k={}", 100 + up_to(1200)),
                                         one_of("weight_bits=16 weight_bits=8 weight_bits=4"),
                                         one_of("weight_type=int weight_type=float"),
                                         one_of("bias=true bias=false"),
                                         one_of("stages=2 block_m=8 scheduler=stream_k"),
                                         one_of("chip.sms=3 chip.sms=10 chip.sms=132"),
                                         fmt::format("jitter={}", GetParam())};
  expect_clean_run(fmt::format("{}{}", kGpuGemm, fmt::join(keys, " ")));
}

INSTANTIATE_TEST_SUITE_P(GpuGemm, RandomGpuGemm, ::testing::Range(0, 12));

TEST(GpuGemm, TakesTilesWhoseRowsAreTokens) {
  expect_clean_run(kGpuGemm + "m=200 n=300 k=256 block_m=128 block_n=80");
  expect_clean_run(kGpuGemm + "m=200 n=300 k=256 block_m=128 block_n=80 matrices=3 bias=true");
}

TEST(GpuGemm, Fp8HalvesTheTimeOfTheTensorCores) {
  const auto cycles = [](const std::string& keys) {
    const std::string tile = "--timing-only m=128 n=256 k=16384 block_m=128 block_n=256 splits=1 ";
    return run_keys(kGpuGemm + tile + keys)["cycles"].get<double>();
  };
  EXPECT_NEAR(cycles("weight_bits=8 weight_type=float") / cycles("weight_bits=16"), 0.51, 0.02);
}

TEST(GpuGemm, ChoosesAsMacheteDoes) {
  const std::vector<std::pair<gemm::Shape, std::string>> choices = {
      {{1, 4096, 4096}, "16 x 128, 35 stages, clusters of 1; stream-K for 32 tiles on 132 CTAs"},
      {{16, 28672, 4096}, "16 x 256, 20 stages, clusters of 1; whole tiles"},
      {{32, 10240, 8192}, "32 x 256, 16 stages, clusters of 2; stream-K for 40 tiles on 132 CTAs"},
      {{64, 57344, 8192}, "64 x 128, 17 stages, clusters of 2; stream-K for 184 tiles on 132 CTAs"},
      {{128, 57344, 8192}, "128 x 256, 8 stages, clusters of 2; whole tiles"},
      {{512, 28672, 4096}, "256 x 128, 5 stages, clusters of 2; stream-K for 184 tiles on 132 CTAs"}};
  const gpu::ChipSpec chip = {.sms = 132, .shared_bytes_per_cta = 232448};
  for (const auto& [shape, text] : choices)
    EXPECT_THAT(gemm::Tiling::choose(shape, {.bits = 4}, {}, chip).describe(), HasSubstr(text));
}

/// Nsight Compute counted these for a matrix 16 times as wide.
TEST(GpuGemm, WavefrontsAreThoseOfTheCard) {
  for (const auto& [layout, counted] : {std::pair("prepacked", 733239.0), std::pair("plain", 2136902.0)}) {
    const nlohmann::json result = run_keys(
        kGpuGemm + "--timing-only m=16 n=1792 k=4096 weight_bits=4 scheduler=whole_tiles weight_layout=" + layout);
    EXPECT_NEAR(16 * result["gpu"]["launches"][0]["shared_wavefronts"].get<double>() / counted, 1, 0.1) << layout;
  }
}

TEST(GpuGemm, PrepackingAndWideRowsPay) {
  const auto cycles = [](const std::string& keys) {
    return run_keys(kGpuGemm + "--timing-only m=16 n=16896 k=2048 weight_bits=4 " + keys)["cycles"].get<double>();
  };
  const double wide = cycles("tma_rows=wide");
  EXPECT_GT(cycles("weight_layout=plain"), 1.1 * wide);
  EXPECT_GT(cycles("tma_rows=narrow"), 1.1 * wide);
}

TEST(GpuGemm, RefusesWhatItCannotRun) {
  expect_refused_keys(kGpuGemm + "m=4 matrices=2 splits=2", 2, "one matrix");
  expect_refused_keys(kGpuGemm + "weight_bits=4 group_size=48", 3, "group_size");
  expect_refused_keys(kGpuGemm + "weight_bits=4 splits=2", 2, "stream_k");
  expect_refused_keys(kGpuGemm + "weight_layout=prepacked", 2, "weight_bits");
  expect_refused_keys(kGpuGemm + "block_m=256 block_n=256", 2, "registers");
  expect_refused_keys(kGpuGemm + "block_m=128 block_n=128 stages=9", 2, "shared memory");
}

}  // namespace
}  // namespace attnsim::test
