#include "kernels/gpu/gemm/stored_weights.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/gpu/common/buffers.h"
#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/random.h"

namespace attnsim::gemm {
namespace {

/// Turns random weights into codes. Each group of each column draws its own scale and zero point, from a range that
/// suits the weights' deviation, so that any weight can be made alone.
class Quantiser {
 public:
  Quantiser(const Matrix& exact, const WeightFormat& format)
      : format_(format),
        middle_(static_cast<float>(1U << (format.bits - 1))),
        least_scale_(2 / middle_ / static_cast<float>(std::bit_ceil<std::uint32_t>(std::sqrt(exact.rows)))) {}

  float scale(std::uint32_t group, std::uint32_t n) const {
    return least_scale_ * (1 + static_cast<float>(static_cast<int>(draw(group, n) >> 27)) / 32);
  }
  float zero_point(std::uint32_t group, std::uint32_t n) const {
    return middle_ + static_cast<float>(format_.zero_points ? static_cast<int>(draw(group, n) >> 20 & 3) - 2 : 0);
  }
  /// In place, for part of a row of [k, n]. With `decode`, the codes become the numbers that they stand for.
  void encode(std::uint32_t k, std::uint32_t first_n, std::span<float> values, bool decode) const {
    constexpr float kRounder = 0x1.8p23F;
    const std::uint32_t group = format_.group_of(k);
    for (std::uint32_t i = 0; i < values.size(); ++i) {
      const float step = scale(group, first_n + i);
      const float zero = zero_point(group, first_n + i);
      const float code = std::clamp(values[i] / step + kRounder - kRounder + zero, 0.0F, 2 * middle_ - 1);
      values[i] = decode ? (code - zero) * step : code;
    }
  }

 private:
  static std::uint32_t draw(std::uint32_t group, std::uint32_t n) {
    return (static_cast<std::uint32_t>(mix(group)) + n) * 0x9E3779B1U;
  }

  WeightFormat format_;
  float middle_;
  float least_scale_;
};

/// Makes a block of 128 n by 64 k when a byte of it is read, and keeps it for the reads that follow.
class WeightContent final : public Content {
 public:
  WeightContent(const Matrix& exact, const WeightFormat& format)
      : exact_(exact), format_(format), quantiser_(exact, format), block_(format.bytes_of(kBlockValues)) {
    for (std::uint32_t k = 0; k < kTileK; ++k) {
      for (std::uint32_t n = 0; n < kBlockN; ++n)
        places_.push_back(format.prepacked ? format.layout.offset(n, k, kBlockN) : n * kTileK + k);
    }
  }

  void generate(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    while (!bytes.empty()) {
      const std::span<const std::uint8_t> run = format_.prepacked ? packed_run(offset) : plain_run(offset);
      const std::size_t count = std::min(run.size(), bytes.size());
      std::memcpy(bytes.data(), run.data(), count);
      offset += count;
      bytes = bytes.subspan(count);
    }
  }

 private:
  std::span<const std::uint8_t> packed_run(std::uint64_t offset) const {
    const std::uint64_t index = offset / block_.size();
    const std::uint32_t across = exact_.columns / kBlockN;
    return block(index % across, index / across).subspan(offset % block_.size());
  }

  std::span<const std::uint8_t> plain_run(std::uint64_t offset) const {
    const std::uint32_t pitch = format_.bytes_of(padded_depth(exact_.rows));
    const std::uint32_t width = format_.bytes_of(kTileK);
    const std::uint32_t n = offset / pitch;
    const std::uint32_t column = offset % pitch;
    return block(n / kBlockN, column / width)
        .subspan(n % kBlockN * width + column % width, std::min(width - column % width, pitch - column));
  }

  std::span<const std::uint8_t> block(std::uint32_t n_block, std::uint32_t k_block) const {
    if (std::exchange(held_, {n_block, k_block}) == std::pair(n_block, k_block)) return block_;
    std::array<float, kBlockN> row;
    std::array<std::uint16_t, kBlockValues> codes;
    for (std::uint32_t k = 0; k < kTileK; ++k) {
      exact_.read(k_block * kTileK + k, n_block * kBlockN, row);
      if (format_.quantised()) quantiser_.encode(k_block * kTileK + k, n_block * kBlockN, row, false);
      for (std::uint32_t n = 0; n < kBlockN; ++n)
        codes[places_[k * kBlockN + n]] =
            format_.quantised() ? static_cast<std::uint16_t>(row[n]) : bf16_nearest_even(row[n]);
    }
    if (format_.bits == 4) {
      for (std::size_t i = 0; i < block_.size(); ++i) block_[i] = codes[2 * i] | codes[2 * i + 1] << 4;
    } else if (format_.bits == 8) {
      std::ranges::copy(codes, block_.begin());
    } else {
      std::memcpy(block_.data(), codes.data(), block_.size());
    }
    return block_;
  }

  Matrix exact_;
  WeightFormat format_;
  Quantiser quantiser_;
  std::vector<std::uint16_t> places_;  ///< In a block, of [k][n].
  mutable std::vector<std::uint8_t> block_;
  mutable std::pair<std::uint32_t, std::uint32_t> held_ = {UINT32_MAX, 0};
};

void check_blocks(const std::string& name, const Matrix& exact, const WeightFormat& format) {
  const std::uint32_t depth = std::max(kTileK, format.group_size);
  if (exact.columns % kBlockN == 0 && exact.rows % depth == 0) return;
  throw InputError(fmt::format(
      "{}-bit weights come in blocks and groups: n must be a multiple of {} and k of {}, but {} have n = {} and k = {}",
      format.bits, kBlockN, depth, name, exact.columns, exact.rows));
}

}  // namespace

WeightFormat WeightFormat::from(Settings& settings) {
  const WeightStorage storage = WeightStorage::from(settings);
  if (storage.bits == 16) {
    if (storage.prepacked && settings.is_given("weight_layout"))
      throw InputError("on a GPU only 4- and 8-bit weights are prepacked; give weight_bits, or weight_layout=plain");
    return {};
  }
  if (storage.type == WeightType::kFloat) throw NotModelled("weight_type=float is not modelled");
  const WeightFormat format = {
      .bits = storage.bits,
      .prepacked = storage.prepacked,
      .layout = {.cooperative = settings.flag("cooperative"),
                 .interleaved =
                     settings.has("interleave") ? settings.flag("interleave") : storage.prepacked && storage.bits == 4},
      .wide_rows = settings.choice("tma_rows") == "wide",
      .group_size = settings.integer("group_size"),
      .zero_points = settings.flag("zero_points")};
  if (!storage.prepacked) settings.disregard("tma_rows");
  if (format.group_size % kTileK != 0)
    throw InputError("group_size", fmt::format("group_size must be a multiple of {}, or 0 for all of k", kTileK));
  if (format.layout.interleaved && !format.prepacked) throw InputError("only prepacked weights can be interleaved");
  return format;
}

std::string WeightFormat::describe() const {
  if (!quantised()) return "plain bf16 weights";
  return fmt::format("{} {}-bit weights{}, {}{}{}", prepacked ? "prepacked" : "plain", bits,
                     layout.interleaved ? ", interleaved" : "",
                     group_size == 0 ? "a scale for each column" : fmt::format("groups of {}", group_size),
                     zero_points ? " with zero points" : "",
                     prepacked ? fmt::format(", {} TMA rows", wide_rows ? "wide" : "narrow") : "");
}

std::vector<Key> format_keys() {
  using namespace keys;
  return {storage("weight_bits", one_of({"16", "8", "4"}), "16",
                  "16 for bf16; 8 or 4 for integers, which the kernel converts"),
          storage("weight_layout", one_of({"plain", "prepacked"}), "prepacked",
                  "For 8 and 4 bits: blocks of 128 x 64 in which a thread's weights are one run, or plain rows of k"),
          storage("group_size", integer(0, 1 << 20), "128",
                  "Values of k that share a scale: a multiple of 64, or 0 for all"),
          storage("zero_points", flag(), "false",
                  "Each group has a zero point, as in AWQ; otherwise the middle code is zero, as in GPTQ"),
          tuning("interleave", flag(), "",
                 "Prepacked values lie so that a pair converts without a permute; true for 4 bits"),
          tuning("cooperative", flag(), "true", "Two warp groups share a block of weights, and not one"),
          tuning("tma_rows", one_of({"narrow", "wide"}), "wide",
                 "How TMA sees a prepacked block: as 256 narrow rows or 32 wide ones")};
}

std::uint32_t padded_depth(std::uint32_t k) { return round_up(k, 8); }

StoredWeights place_weights(gpu::Program& program, const std::string& name, const Matrix& exact,
                            const WeightFormat& format) {
  if (format.quantised()) check_blocks(name, exact, format);
  StoredWeights stored = {.meaning = exact};
  stored.values = program.add({name, std::uint64_t{exact.columns} * format.bytes_of(padded_depth(exact.rows)),
                               std::make_shared<WeightContent>(exact, format)});
  if (!format.quantised()) return stored;

  const Quantiser quantiser(exact, format);
  const auto add_table = [&](const std::string& suffix, bool zeros) {
    const auto rows = [quantiser, zeros](std::uint64_t group, std::uint32_t first, std::span<float> values) {
      for (std::uint32_t i = 0; i < values.size(); ++i)
        values[i] = quantiser.scale(group, first + i) * (zeros ? -quantiser.zero_point(group, first + i) : 1);
    };
    return program.add(
        matrix_buffer(name + suffix, format.group_of(exact.rows - 1) + 1, exact.columns, gpu::Element::kBf16, rows));
  };
  stored.scales = add_table("_scales", false);
  if (format.zero_points) stored.zeros = add_table("_zeros", true);
  stored.meaning.read = [quantiser, read = exact.read](std::uint32_t k, std::uint32_t first, std::span<float> values) {
    read(k, first, values);
    quantiser.encode(k, first, values, true);
  };
  return stored;
}

}  // namespace attnsim::gemm
