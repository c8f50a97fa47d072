// e4m3 and e2m1, against their definitions.
#include "models/common/numbers/minifloat.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

namespace attnsim {
namespace {

/// Each code stands for `value_of` it, and takes the floats that are nearest; a tie goes to the even code.
template <typename Format>
void expect_nearest_even(std::uint8_t last_code, float (*value_of)(int)) {
  constexpr int kNegative = 1 << Format::kSignBit;
  for (std::uint8_t code = 0; code <= last_code; ++code) {
    const float value = value_of(code);
    EXPECT_EQ(Format::decode(code), value);
    EXPECT_EQ(Format::decode(code | kNegative), -value);
    EXPECT_EQ(Format::encode(-value), code | kNegative);
    if (code == last_code) break;
    const float tie = (value + value_of(code + 1)) / 2;
    EXPECT_EQ(Format::encode(std::nextafter(tie, 0.0F)), code);
    EXPECT_EQ(Format::encode(tie), code + code % 2);
    EXPECT_EQ(Format::encode(std::nextafter(tie, INFINITY)), code + 1);
  }
  EXPECT_EQ(Format::encode(INFINITY), last_code);
}

TEST(Minifloat, E4m3RoundsToNearestEvenAndSaturates) {
  expect_nearest_even<E4m3>(0x7E, [](int code) {
    return std::ldexp(static_cast<float>(code < 8 ? code : 8 + code % 8), std::max(code / 8, 1) - 10);
  });
  EXPECT_EQ(round_to_e4m3(-1000), -448);
  EXPECT_TRUE(std::isnan(round_to_e4m3(NAN)));
  EXPECT_TRUE(std::isnan(from_e4m3(0xFF)));
}

TEST(Minifloat, E2m1RoundsToNearestEvenAndSaturates) {
  expect_nearest_even<E2m1>(7, [](int code) { return std::array{0.F, 0.5F, 1.F, 1.5F, 2.F, 3.F, 4.F, 6.F}.at(code); });
}

}  // namespace
}  // namespace attnsim
