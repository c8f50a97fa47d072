#include "kernels/gpu/gemm/weight_converter.h"

#include <cmath>
#include <cstring>

#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/minifloat.h"

namespace attnsim::gemm {
namespace {

constexpr std::uint32_t kSteps = kTileK / kStepDepth;
constexpr double kPairsInThread = kSteps * kStepValues / 2.0;

/// For 64 x 64 weights, from the compiled 4-bit kernel: shifts and masks make pairs of bf16 with the exponent of 128,
/// then each pair loses its bias and is scaled.
constexpr gpu::Instructions kConversion = {.fma = 32, .alu = 28};
/// mxfp4 takes the same steps. Its signs need shifts and masks of their own, and its exponents a shift into bf16.
/// Estimated; no measurement is behind it.
constexpr gpu::Instructions kSignsAndExponents = {.alu = 12};
/// Without the interleave, for the byte permutes.
constexpr gpu::Instructions kPermutes = {.alu = 8};
/// Plain bytes are merged into words first, and each load has its own address. Fitted to machete_w4a16.
constexpr gpu::Instructions kMerges = {.alu = 22};
/// Bytes go through fp32: a permute and a subtraction each, and a permute and a multiplication for each pair.
constexpr gpu::Instructions kByteConversion = {.fma = 48, .alu = 48};
/// The fence, descriptor, commit and wait around each of its four wgmma. Fitted to machete_w4a16, as is the next.
constexpr gpu::Instructions kAroundProducts = {.scalar = 23};
constexpr gpu::Instructions kAroundStage = {.alu = 12, .scalar = 4};

float rounded(float value) { return from_bf16(bf16_nearest_even(value)); }

float bf16_at(std::span<const std::uint8_t> bytes, std::size_t index) {
  return from_bf16(bytes[2 * index] | bytes[2 * index + 1] << 8);
}

}  // namespace

Converter::Converter(gpu::WarpGroup& group, const Pipeline& kernel)
    : group_(group),
      kernel_(kernel),
      format_(kernel.weights.format),
      weights_(group.fragment(kernel.tiling.tile_n / kernel.tiling.consumers, kTileK, kernel.tiling.tile_n)),
      each_stage_(instructions()) {}

gpu::Instructions Converter::weight_loads() const {
  std::array<std::uint32_t, gpu::kWarpThreads> addresses{};
  const std::uint32_t pitch = format_.bytes_of(kTileK);
  for (std::uint32_t thread = 0; thread < addresses.size(); ++thread) {
    const std::uint32_t plain = operand_row(thread, 0) * pitch + format_.bytes_of(operand_depth(thread, 0));
    // TMA swizzles plain rows in pieces of 16 bytes.
    addresses[thread] =
        format_.prepacked ? format_.bytes_of(format_.layout.run(0, thread, 0)) : plain ^ (plain >> 3 & (pitch - 16));
  }
  const std::uint32_t width = format_.prepacked ? 16 : format_.bytes_of(2);
  const double loads = kPairsInThread * format_.bytes_of(2) / width;
  return {.memory = loads, .wavefronts = loads * group_.wavefronts(addresses, width)};
}

gpu::Instructions Converter::instructions() const {
  // A thread has two rows, and eight neighbouring rows' scales take one pass.
  const double table_loads = (format_.zero_points ? 4 : 2) * format_.groups_in_stage();
  gpu::Instructions part = weight_loads() + kAroundProducts + (format_.bits == 4 ? kConversion : kByteConversion);
  part = part + gpu::Instructions{.memory = table_loads, .wavefronts = table_loads};
  if (format_.zero_points) part.fma += kPairsInThread;
  if (format_.is_mxfp4()) part = part + kSignsAndExponents;
  if (format_.bits == 4 && !format_.layout.interleaved) part = part + kPermutes;
  if (!format_.prepacked) part = part + kMerges;
  return part * (static_cast<double>(weights_.rows) / kStepRows) + kAroundStage;
}

gpu::Task Converter::convert(std::uint32_t stage) {
  std::span<const std::uint8_t> codes;
  std::span<const std::uint8_t> scales;
  std::span<const std::uint8_t> zeros;
  co_await group_.read(kernel_.staged_weights[stage], codes);
  co_await group_.read(kernel_.staged_scales[stage], scales);
  if (format_.zero_points) co_await group_.read(kernel_.staged_zeros[stage], zeros);
  group_.issue(each_stage_);
  if (!group_.has_values()) co_return;
  for (std::uint32_t part = 0; part < weights_.rows / kStepRows; ++part) {
    if (format_.prepacked) {
      unpack(part, codes);
    } else {
      gather(part, codes);
    }
  }
  if (format_.is_mxfp4()) {
    scale_floats(scales);
  } else {
    scale_integers(scales, zeros);
  }
}

void Converter::unpack(std::uint32_t part, std::span<const std::uint8_t> stage) {
  const std::uint32_t half = half_at(part);
  const std::uint32_t mask = (1U << format_.bits) - 1;
  std::array<std::uint32_t, kStepValues> shifts{};
  for (std::uint32_t value = 0; value < kStepValues; ++value)
    shifts[value] = format_.bits * format_.layout.place_in_run(value);
  for (std::uint32_t thread = 0; thread < gpu::kGroupThreads; ++thread) {
    for (std::uint32_t step = 0; step < kSteps; ++step) {
      const std::uint8_t* run =
          &stage[format_.bytes_of(half / 2 * kBlockValues + format_.layout.run(half % 2, thread, step))];
      std::array<std::uint32_t, 2> words{};
      std::memcpy(words.data(), run, 4);
      if (format_.bits == 8) std::memcpy(&words[1], run + 4, 4);
      const auto bits = std::bit_cast<std::uint64_t>(words);
      float* first =
          &weights_.at(part * kStepRows + operand_row(thread, 0), step * kStepDepth + operand_depth(thread, 0));
#pragma GCC unroll 8
      for (std::uint32_t value = 0; value < kStepValues; ++value)
        first[operand_row(0, value) * kTileK + operand_depth(0, value)] =
            static_cast<int>(bits >> shifts[value] & mask);
    }
  }
}

void Converter::gather(std::uint32_t part, std::span<const std::uint8_t> stage) {
  const std::uint8_t* bytes = &stage[format_.bytes_of(half_at(part) * kStepRows * kTileK)];
  float* values = &weights_.at(part * kStepRows);
  for (std::uint32_t i = 0; i < kStepRows * kTileK; ++i)
    values[i] = format_.bits == 8 ? bytes[i] : bytes[i / 2] >> (4 * (i % 2)) & 15;
}

void Converter::scale_floats(std::span<const std::uint8_t> exponents) {
  for (std::uint32_t row = 0; row < weights_.rows; ++row) {
    for (std::uint32_t group = 0; group < kTileK / kMxGroup; ++group) {
      const float factor = std::ldexp(1.0F, exponents[group * kernel_.tiling.tile_n + n_of(row)] - kMxExponentBias);
      for (float& value : std::span(&weights_.at(row, group * kMxGroup), kMxGroup))
        value = E2m1::decode(static_cast<std::uint8_t>(value)) * factor;
    }
  }
}

/// wgmma rounds the last result to bf16.
void Converter::scale_integers(std::span<const std::uint8_t> scales, std::span<const std::uint8_t> zeros) {
  const auto bias = static_cast<float>(format_.zero_points ? 0 : 1U << (format_.bits - 1));
  const std::uint32_t depth = kTileK / format_.groups_in_stage();
  for (std::uint32_t row = 0; row < weights_.rows; ++row) {
    for (std::uint32_t group = 0; group < format_.groups_in_stage(); ++group) {
      const std::uint32_t index = group * kernel_.tiling.tile_n + n_of(row);
      const float factor = bf16_at(scales, index);
      const float zero = format_.zero_points ? bf16_at(zeros, index) : 0;
      for (float& value : std::span(&weights_.at(row, group * depth), depth))
        value = rounded((value - bias) * factor) + zero;
    }
  }
}

}  // namespace attnsim::gemm
