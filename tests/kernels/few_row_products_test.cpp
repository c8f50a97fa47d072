// The reference's own products against sums of small integers, which are exact in any order.
#include "kernels/attention/few_row_products.h"

#include <gtest/gtest.h>

#include <vector>

#include "models/common/random.h"

namespace attnsim {
namespace {

/// Each row is followed by a value that no product may touch.
struct SmallIntegers {
  SmallIntegers(std::size_t row_count, std::size_t column_count, Random& random)
      : rows(row_count), columns(column_count), values(rows * (columns + 1)) {
    for (float& value : values) value = static_cast<float>(random.below(17)) - 8;
  }

  float& at(std::size_t row, std::size_t column) { return values[row * (columns + 1) + column]; }
  RowsOf<const float> input() const { return {values.data(), rows, columns, columns + 1}; }
  RowsOf<float> output() { return {values.data(), rows, columns, columns + 1}; }

  std::size_t rows;
  std::size_t columns;
  std::vector<float> values;
};

class FewRowProducts : public testing::TestWithParam<std::size_t> {
 protected:
  static constexpr std::size_t kKeys = 2 * kFewRowStep;
  static constexpr std::size_t kWidth = 3 * kFewRowStep;

  Random random_{GetParam()};
  SmallIntegers cache_{kKeys, kWidth, random_};
};

TEST_P(FewRowProducts, MultiplyByTheTranspose) {
  SmallIntegers left(GetParam(), kWidth, random_);
  SmallIntegers result(GetParam(), kKeys, random_);
  SmallIntegers expected = result;
  for (std::size_t row = 0; row < left.rows; ++row) {
    for (std::size_t key = 0; key < kKeys; ++key) {
      expected.at(row, key) = 0;
      for (std::size_t i = 0; i < kWidth; ++i) expected.at(row, key) += left.at(row, i) * cache_.at(key, i);
    }
  }
  multiply_by_transpose(left.input(), cache_.input(), result.output());
  EXPECT_EQ(result.values, expected.values);
}

TEST_P(FewRowProducts, MultiplyAndAdd) {
  SmallIntegers left(GetParam(), kKeys, random_);
  SmallIntegers result(GetParam(), kWidth, random_);
  SmallIntegers expected = result;
  for (std::size_t row = 0; row < left.rows; ++row) {
    for (std::size_t key = 0; key < kKeys; ++key) {
      for (std::size_t i = 0; i < kWidth; ++i) expected.at(row, i) += left.at(row, key) * cache_.at(key, i);
    }
  }
  multiply_and_add(left.input(), cache_.input(), result.output());
  EXPECT_EQ(result.values, expected.values);
}

INSTANTIATE_TEST_SUITE_P(Rows, FewRowProducts, testing::Values(1, 2, 3, 4, 7));

}  // namespace
}  // namespace attnsim
