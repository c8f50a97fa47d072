#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/codec.h"
#include "models/common/numbers/math/tile_math.h"
#include "models/common/numbers/math/vector_math.h"
#include "models/common/numbers/normal.h"

namespace attnsim {
namespace {

Tile random_tile(std::uint64_t seed) {
  Tile tile;
  fill_normal(seed, 0, tile.values);
  return tile;
}

Tile filled(float value) {
  Tile tile;
  tile.values.fill(value);
  return tile;
}

std::vector<std::uint8_t> encoded(TileFormat format, Rounding rounding, const Tile& tile) {
  std::vector<std::uint8_t> bytes(format.bytes());
  encode_tile(format, rounding, tile, bytes.data());
  return bytes;
}

TEST(FormatTest, TilesHaveTheDocumentedSizesAndFaceOrder) {
  EXPECT_EQ(TileFormat{DataFormat::kFp32}.bytes(), 4096);
  EXPECT_EQ(TileFormat{DataFormat::kBf16}.bytes(), 2048);
  EXPECT_EQ(TileFormat{DataFormat::kBfp8}.bytes(), 1088);
  EXPECT_EQ(TileFormat{DataFormat::kBfp4}.bytes(), 576);
  Tile tile;
  tile.at(17, 18) = 1;
  EXPECT_EQ(encoded({}, Rounding::kHost, tile)[2 * (512 + 256 + 16 + 2) + 1], 0x3F);
}

TEST(FormatTest, TheHostRoundsTiesToEvenAndThePackerAwayFromZero) {
  constexpr float kTie = 1 + 1.0F / 256;
  EXPECT_EQ(from_bf16(bf16_nearest_even(kTie)), 1);
  EXPECT_EQ(from_bf16(bf16_as_packed(-kTie)), -(1 + 1.0F / 128));
  EXPECT_EQ(from_bf16(bf16_as_packed(NAN)), INFINITY);
  EXPECT_EQ(bf16_as_packed(1e-40F), 0);
}

TEST(FormatTest, ABlockSharesItsLargestExponent) {
  Tile tile;
  tile.at(0, 0) = 3;
  tile.at(0, 1) = -0.9375F;
  tile.at(0, 2) = -0.001F;
  const auto eight = encoded({DataFormat::kBfp8}, Rounding::kHost, tile);
  EXPECT_EQ(std::vector<int>({eight[0], eight[64], eight[65], eight[66]}), std::vector<int>({128, 96, 0x80 | 30, 0}));
  // 0.9375 is 1.875 steps of 0.5: the host rounds it, and the packer truncates it.
  EXPECT_EQ(encoded({DataFormat::kBfp4}, Rounding::kHost, tile)[64], 6 | (8 | 2) << 4);
  EXPECT_EQ(encoded({DataFormat::kBfp4}, Rounding::kPacker, tile)[64], 6 | (8 | 1) << 4);
}

TEST(FormatTest, ASignWithNoMagnitudeIsMinusInfinity) {
  std::vector<std::uint8_t> bytes(1088);
  bytes[64] = 0x80;
  Tile tile;
  decode_tile({DataFormat::kBfp8}, bytes.data(), tile);
  EXPECT_EQ(tile.at(0, 0), -INFINITY);
}

RC_GTEST_PROP(FormatTest, ARoundTripIsWithinAStepOfTheBlocksLargestValue, (std::uint64_t seed, bool half)) {
  const Tile tile = random_tile(seed);
  for (const auto& [data, steps] :
       {std::pair(DataFormat::kBf16, INFINITY), {DataFormat::kBfp8, 64.0F}, {DataFormat::kBfp4, 4.0F}}) {
    const TileFormat format = {data, half ? 16U : 32U};
    Tile back;
    decode_tile(format, encoded(format, Rounding::kHost, tile).data(), back);
    float worst_excess = 0;
    for (std::uint32_t i = 0; i < format.values(); ++i) {
      float largest = 0;
      for (const float value : std::span(tile.values).subspan(i / 16 * 16, 16))
        largest = std::max(largest, std::abs(value));
      worst_excess = std::max(worst_excess, std::abs(back.values[i] - tile.values[i]) - largest / steps);
    }
    RC_ASSERT(worst_excess == 0);
  }
}

TEST(TileMathTest, EachFidelityAddsItsPartialProducts) {
  // SrcA's high part has 4 mantissa bits and SrcB's has 6.
  constexpr float kALow = 7.0F / 128;
  constexpr float kBLow = 1.0F / 128;
  Tile left;
  left.at(0, 0) = 1 + kBLow;
  const std::array expected = {1.0F, 1 + kALow, 1 + kALow + kBLow, (1 + kALow) * (1 + kBLow)};
  for (int phases = 1; phases <= 4; ++phases) {
    Tile product;
    matmul_accumulate(left, filled(1 + kALow), static_cast<Fidelity>(phases), product);
    EXPECT_EQ(product.at(0, 5), expected.at(phases - 1));
    elementwise(BinaryOp::kMultiply, filled(1 + kALow), left, static_cast<Fidelity>(phases), false, product);
    EXPECT_EQ(product.at(0, 0), expected.at(phases - 1));
  }
}

TEST(TileMathTest, TheVectorisedProductHasTheBitsOfAScalarLoop) {
  const auto repeating = [](std::uint64_t seed, std::uint32_t first_row) {
    Tile tile = random_tile(seed);
    for (std::uint32_t i = first_row * kTileSide; i < kTileValues; ++i) tile.values[i] = tile.values[i - kTileSide];
    return tile;
  };
  // Rows that repeat in both the left operand and the sum are computed once.
  for (const auto& [left_rows, sum_rows] : {std::pair(32, 32), {1, 1}, {8, 9}, {13, 2}, {2, 32}}) {
    const Tile left = repeating(1, left_rows);
    const Tile right = random_tile(2);
    Tile sum = repeating(3, sum_rows);
    Tile expected = sum;
    matmul_accumulate(left, right, Fidelity::kHiFi4, sum);
    for (std::uint32_t i = 0; i < kTileValues; ++i) {
      for (std::uint32_t k = 0; k < kTileSide; ++k) expected.values[i] += left.at(i / 32, k) * right.at(k, i % 32);
    }
    EXPECT_EQ(sum.values, expected.values) << left_rows;
  }
}

TEST(TileMathTest, AProductOfSixteenRowsLeavesTheOthersAlone) {
  Tile product;
  matmul_accumulate(filled(1), filled(INFINITY), Fidelity::kHiFi4, product, kFaceSide);
  EXPECT_EQ(product.at(15, 0), INFINITY);
  EXPECT_EQ(product.at(16, 0), 0);
}

TEST(TileMathTest, ATransposeMovesValuesAndTheirDefinedness) {
  Tile original = random_tile(4);
  original.undefined[3] = 1U << 29;
  Tile tile = original;
  transpose(tile);
  for (std::uint32_t i = 0; i < kTileValues; ++i) ASSERT_EQ(tile.at(i / 32, i % 32), original.at(i % 32, i / 32));
  EXPECT_EQ(tile.undefined[29], 1U << 3);
  EXPECT_EQ(tile.undefined[3], 0);
}

TEST(TileMathTest, UndefinedValuesSpoilTheirRowAndColumnOnly) {
  Tile left = filled(1);
  Tile right = filled(1);
  left.undefined[3] = 1U << 9;
  right.undefined[20] = 1U << 5;
  Tile product;
  matmul_accumulate(left, right, Fidelity::kHiFi4, product);
  EXPECT_EQ(product.undefined[3], ~0U);
  EXPECT_EQ(product.undefined[4], 1U << 5);
}

TEST(TileMathTest, ARowMaximumOfNegativeValuesIsNegative) {
  Tile input = filled(-8);
  input.at(2, 19) = -3;
  Tile result;
  reduce(Pool::kMax, ReduceAxis::kRow, input, filled(1), kTileSide, true, result);
  EXPECT_EQ(result.at(2, 0), -3);
  reduce(Pool::kSum, ReduceAxis::kRow, input, filled(0.5F), kTileSide, false, result);
  EXPECT_EQ(result.at(0, 0), -8 - 128);
}

TEST(VectorMathTest, ExpAndLogAgreeWithTheLibrary) {
  Tile input;
  for (std::uint32_t i = 0; i < kTileValues; ++i) input.values[i] = static_cast<float>(i) / 6.4F - 80;
  Tile powers;
  Tile logs;
  apply({.function = VectorFunction::kExp}, input, input, powers);
  apply({.function = VectorFunction::kLog}, powers, powers, logs);
  for (std::uint32_t i = 0; i < kTileValues; ++i) {
    EXPECT_NEAR(powers.values[i] / std::exp(double{input.values[i]}), 1, 1e-6);
    EXPECT_NEAR(logs.values[i], input.values[i], 1e-5);
  }
  apply({.function = VectorFunction::kExp}, filled(-1e30F), input, powers);
  EXPECT_EQ(powers.values, Tile{}.values);
}

TEST(VectorMathTest, ExpOverflowsWhereFloatsEnd) {
  Tile power;
  for (const float x : {88.0F, 88.5F, 88.72F}) {
    apply({.function = VectorFunction::kExp}, filled(x), filled(x), power);
    EXPECT_NEAR(power.values[0] / std::exp(double{x}), 1, 1e-6) << x;
  }
  for (const float x : {88.725F, 89.0F, 1e30F}) {
    apply({.function = VectorFunction::kExp}, filled(x), filled(x), power);
    EXPECT_EQ(power.values[0], std::numeric_limits<float>::infinity()) << x;
  }
}

TEST(VectorTest, SmallResultsKeepTheirDigits) {
  const auto at = [](VectorFunction function, float x) {
    Tile result;
    apply({.function = function, .parameter = 1, .threshold = 20}, filled(x), filled(x), result);
    return double{result.values[0]};
  };
  for (const float x : {1e-8F, -1e-6F, 0.019F, 0.021F, 2.0F})
    EXPECT_NEAR(at(VectorFunction::kTanh, x) / std::tanh(x), 1, 2e-5) << x;
  for (const float x : {-17.0F, -4.0F, -3.8F, 1.0F})
    EXPECT_NEAR(at(VectorFunction::kSoftplus, x) / std::log1p(std::exp(x)), 1, 2e-5) << x;
  EXPECT_EQ(at(VectorFunction::kLog, 1), 0);
}

TEST(VectorTest, SwappingFacesLeavesEachAsItIs) {
  Tile tile;
  tile.at(1, 18) = 5;
  tile.undefined[1] = 1U << 19 | 1U;
  swap_faces(tile);
  EXPECT_EQ(tile.at(17, 2), 5);
  EXPECT_EQ(tile.at(1, 18), 0);
  EXPECT_EQ(tile.undefined[1], 1U);
  EXPECT_EQ(tile.undefined[17], 1U << 3);
}

TEST(RandomTest, AStreamHasTheValuesThatStoredTracesWereRecordedWith) {
  std::vector<float> values(1U << 16);
  fill_normal(5, 0, values);
  std::uint64_t digest = 0;
  for (const float value : values) digest = digest * 31 + std::bit_cast<std::uint32_t>(value);
  EXPECT_EQ(digest, 0x799DCF1E8F540000U);
}

TEST(RandomTest, ValuesAreStandardNormalAndDoNotDependOnHowTheyAreFetched) {
  std::vector<float> values(1U << 16);
  fill_normal(5, 0, values);
  const auto count = static_cast<double>(values.size());
  EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0) / count, 0, 0.02);
  EXPECT_NEAR(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / count, 1, 0.02);
  std::vector<float> part(9);
  fill_normal(5, 1001, part);
  EXPECT_EQ(part, std::vector(values.begin() + 1001, values.begin() + 1010));
}

}  // namespace
}  // namespace attnsim
