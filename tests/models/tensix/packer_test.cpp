// How the packer rounds what it writes to L1, and what it adds to a value there.
#include <gtest/gtest.h>

#include "models/tensix/compute/tile_io.h"

namespace attnsim::tensix {
namespace {

/// What a bf16 tile holds after the first value is packed and the others are accumulated onto it.
float packed_sum(std::initializer_list<float> values) {
  constexpr std::uint64_t kL1Bytes = 4096;
  Memory l1;
  Pack step = {.target = {.rows = kTileSide}};
  Tile tile;
  for (const float value : values) {
    tile.values.fill(value);
    pack_tile(l1, kL1Bytes, step, tile);
    step.accumulate = true;
  }
  unpack_tile(l1, kL1Bytes, step.target, tile);
  return tile.at(0, 0);
}

// From 256 to 512, bf16 holds the even numbers.
TEST(PackerTest, AConversionRoundsTiesAwayFromZero) { EXPECT_EQ(packed_sum({257}), 258); }

TEST(PackerTest, ASumInL1RoundsTiesToEven) {
  EXPECT_EQ(packed_sum({256, 1}), 256);
  EXPECT_EQ(packed_sum({258, 1}), 260);
}

TEST(PackerTest, AValueIsConvertedBeforeItIsAdded) { EXPECT_EQ(packed_sum({-256, 257}), 2); }

}  // namespace
}  // namespace attnsim::tensix
