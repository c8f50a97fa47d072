#include "kernels/gpu/gemm/quantiser.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/arithmetic.h"
#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/math/row_math.h"
#include "models/common/numbers/minifloat.h"

namespace attnsim::gemm {
namespace {

/// The scale of weights that are all zero.
constexpr float kLeastScale = 0x1p-100F;

float nearest_whole(float value) {
  constexpr float kRounder = 0x1.8p23F;
  return value + kRounder - kRounder;
}

/// The rule of OCP's microscaling formats: the largest magnitude gets e2m1's largest exponent, which is 2.
float shared_power_of_two(float largest) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(largest) & 0x7F800000U) / 4;
}

}  // namespace

Quantiser::Quantiser(Matrix exact, const WeightFormat& format)
    : exact_(std::move(exact)),
      format_(format),
      blocks_across_(ceil_div(exact_.columns, kBlockN)),
      table_(format.converted() ? std::size_t{format.group_of(format.padded_k(exact_.rows) - 1) + 1} * blocks_across_
                                : 0) {}

float Quantiser::scale(std::uint32_t group, std::uint32_t n) const {
  return format_.is_fp8() ? tensor_scale() : from_bf16(scales_of(group, n).steps[n % kBlockN]);
}

float Quantiser::zero_point(std::uint32_t group, std::uint32_t n) const {
  return scales_of(group, n).zeros[n % kBlockN];
}

void Quantiser::encode(std::uint32_t k, std::uint32_t first_n, std::span<std::uint16_t, kBlockN> codes) const {
  std::array<float, kBlockN> row;
  exact_.read(k, first_n, row);
  if (format_.is_fp8()) {
    std::ranges::transform(row, codes.begin(), [step = tensor_scale()](float value) { return to_e4m3(value / step); });
    return;
  }
  if (!format_.converted()) {
    std::ranges::transform(row, codes.begin(), [](float value) { return bf16_nearest_even(value); });
    return;
  }
  const Scales& scales = scales_of(format_.group_of(k), first_n);
  for (std::uint32_t n = 0; n < kBlockN; ++n) row[n] /= from_bf16(scales.steps[n]);
  if (format_.is_mxfp4()) {
    std::ranges::transform(row, codes.begin(), [](float value) { return E2m1::encode(value); });
    return;
  }
  const auto last = static_cast<float>((1U << format_.bits) - 1);
  for (std::uint32_t n = 0; n < kBlockN; ++n)
    codes[n] = static_cast<std::uint16_t>(std::clamp(nearest_whole(row[n]) + scales.zeros[n], 0.0F, last));
}

void Quantiser::read(std::uint32_t k, std::uint32_t first_n, std::span<float> values) const {
  std::array<std::uint16_t, kBlockN> codes;
  for (std::uint32_t n = first_n; !values.empty() && k < exact_.rows && n < exact_.columns;) {
    const std::uint32_t skipped = n % kBlockN;
    const std::span<float> part = values.first(std::min<std::size_t>(values.size(), kBlockN - skipped));
    encode(k, n - skipped, codes);
    if (format_.is_fp8()) {
      const float step = tensor_scale();
      for (std::size_t i = 0; i < part.size(); ++i) part[i] = from_e4m3(codes[skipped + i]) * step;
    } else {
      const Scales& scales = scales_of(format_.group_of(k), n);
      for (std::size_t i = skipped; i < skipped + part.size(); ++i) {
        const float number =
            format_.is_mxfp4() ? E2m1::decode(codes[i]) : static_cast<float>(codes[i] - scales.zeros[i]);
        part[i - skipped] = number * from_bf16(scales.steps[i]);
      }
    }
    n += part.size();
    values = values.subspan(part.size());
  }
  std::ranges::fill(values, 0.0F);
}

const Quantiser::Scales& Quantiser::scales_of(std::uint32_t group, std::uint32_t n) const {
  LazyScales& cell = table_[std::size_t{group} * blocks_across_ + n / kBlockN];
  std::call_once(cell.known, [&] { cell.scales = std::make_unique<Scales>(fit_scales(group, n - n % kBlockN)); });
  return *cell.scales;
}

Quantiser::Scales Quantiser::fit_scales(std::uint32_t group, std::uint32_t first_n) const {
  std::array<float, kBlockN> row;
  std::array<float, kBlockN> lowest{};
  std::array<float, kBlockN> highest{};
  for (std::uint32_t k = group * format_.group_size; k < exact_.rows && format_.group_of(k) == group; ++k) {
    exact_.read(k, first_n, row);
    for (std::uint32_t n = 0; n < kBlockN; ++n) {
      lowest[n] = std::min(lowest[n], row[n]);
      highest[n] = std::max(highest[n], row[n]);
    }
  }
  const auto last = static_cast<float>((1U << format_.bits) - 1);
  Scales scales{};
  for (std::uint32_t n = 0; n < kBlockN; ++n) {
    const float largest = std::max(highest[n], -lowest[n]);
    const float range = format_.zero_points ? highest[n] - lowest[n] : 2 * largest;
    const float step = format_.is_mxfp4() ? shared_power_of_two(largest) : range / last;
    scales.steps[n] = bf16_nearest_even(std::max(step, kLeastScale));
    const float zero = format_.zero_points ? nearest_whole(-lowest[n] / from_bf16(scales.steps[n])) : (last + 1) / 2;
    scales.zeros[n] = static_cast<std::uint8_t>(std::min(last, zero));
  }
  return scales;
}

float Quantiser::tensor_scale() const {
  std::call_once(tensor_scale_known_, [this] {
    std::vector<float> row(exact_.columns);
    float largest = 0;
    for (std::uint32_t k = 0; k < exact_.rows; ++k) {
      exact_.read(k, 0, row);
      for (float& value : row) value = std::abs(value);
      largest = max_of_row(row, largest);
    }
    tensor_scale_ = std::max(largest / E4m3::kLargest, kLeastScale);
  });
  return tensor_scale_;
}

}  // namespace attnsim::gemm
