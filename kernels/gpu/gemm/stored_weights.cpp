#include "kernels/gpu/gemm/stored_weights.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "kernels/gpu/common/buffers.h"
#include "kernels/gpu/gemm/quantiser.h"

namespace attnsim::gemm {

/// Makes each matrix's quantiser when it is first needed. Threads may share it.
class WeightMatrices {
 public:
  WeightMatrices(std::uint32_t count, std::function<Matrix(std::uint32_t)> exact, const WeightFormat& format)
      : exact_(std::move(exact)), format_(format), quantisers_(count) {}

  Matrix exact(std::uint32_t matrix) const { return exact_(matrix); }

  const Quantiser& quantiser(std::uint32_t matrix) const {
    Lazy& lazy = quantisers_.at(matrix);
    std::call_once(lazy.made, [&] { lazy.quantiser = std::make_unique<Quantiser>(exact_(matrix), format_); });
    return *lazy.quantiser;
  }

 private:
  struct Lazy {
    std::once_flag made;
    std::unique_ptr<Quantiser> quantiser;
  };

  std::function<Matrix(std::uint32_t)> exact_;
  WeightFormat format_;
  mutable std::vector<Lazy> quantisers_;
};

namespace {

/// Makes a block of 128 n by a stage's k when a byte of it is read, and keeps it for the reads that follow.
class WeightContent final : public Content {
 public:
  explicit WeightContent(StoredWeights weights)
      : weights_(std::move(weights)),
        format_(weights_.format),
        depth_(format_.tile_k()),
        codes_(std::size_t{kBlockN} * depth_),
        block_(format_.bytes_of(kBlockN * depth_)) {
    for (std::uint32_t k = 0; k < depth_; ++k) {
      for (std::uint32_t n = 0; n < kBlockN; ++n)
        places_.push_back(format_.prepacked ? format_.layout.offset(n, k, kBlockN) : n * depth_ + k);
    }
  }

  void generate(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    const std::uint64_t each = weights_.matrix_bytes();
    while (!bytes.empty()) {
      const std::span<const std::uint8_t> run =
          format_.prepacked ? packed_run(offset / each, offset % each) : plain_run(offset / each, offset % each);
      const std::size_t count = std::min(run.size(), bytes.size());
      std::memcpy(bytes.data(), run.data(), count);
      offset += count;
      bytes = bytes.subspan(count);
    }
  }

 private:
  struct BlockPlace {
    std::uint32_t matrix = UINT32_MAX;
    std::uint32_t across = 0;
    std::uint32_t down = 0;

    bool operator==(const BlockPlace&) const = default;
  };

  std::span<const std::uint8_t> packed_run(std::uint32_t matrix, std::uint64_t offset) const {
    const std::uint32_t index = offset / block_.size();
    const std::uint32_t across = weights_.padded_n() / kBlockN;
    return block({matrix, index % across, index / across}).subspan(offset % block_.size());
  }

  std::span<const std::uint8_t> plain_run(std::uint32_t matrix, std::uint64_t offset) const {
    const std::uint32_t pitch = format_.bytes_of(weights_.padded_k());
    const std::uint32_t width = format_.bytes_of(depth_);
    const std::uint32_t n = offset / pitch;
    const std::uint32_t column = offset % pitch;
    return block({matrix, n / kBlockN, column / width})
        .subspan(n % kBlockN * width + column % width, std::min(width - column % width, pitch - column));
  }

  std::span<const std::uint8_t> block(BlockPlace place) const {
    if (std::exchange(held_, place) == place) return block_;
    const Quantiser& quantiser = weights_.matrices->quantiser(place.matrix);
    std::array<std::uint16_t, kBlockN> row;
    for (std::uint32_t k = 0; k < depth_; ++k) {
      quantiser.encode(place.down * depth_ + k, place.across * kBlockN, row);
      for (std::uint32_t n = 0; n < kBlockN; ++n) codes_[places_[k * kBlockN + n]] = row[n];
    }
    if (format_.bits == 4) {
      for (std::size_t i = 0; i < block_.size(); ++i) block_[i] = codes_[2 * i] | codes_[2 * i + 1] << 4;
    } else if (format_.bits == 8) {
      std::ranges::copy(codes_, block_.begin());
    } else {
      std::memcpy(block_.data(), codes_.data(), block_.size());
    }
    return block_;
  }

  StoredWeights weights_;
  WeightFormat format_;
  std::uint32_t depth_;
  std::vector<std::uint16_t> places_;  ///< In a block, of [k][n].
  mutable std::vector<std::uint16_t> codes_;
  mutable std::vector<std::uint8_t> block_;
  mutable BlockPlace held_;
};

/// The scales of mxfp4, each as its biased exponent.
class ExponentContent final : public Content {
 public:
  explicit ExponentContent(StoredWeights weights) : weights_(std::move(weights)) {}

  void generate(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    const std::uint32_t columns = weights_.padded_n();
    const std::uint32_t groups = weights_.groups();
    for (std::uint8_t& byte : bytes) {
      const std::uint64_t row = offset / columns;
      const float scale = weights_.matrices->quantiser(row / groups).scale(row % groups, offset++ % columns);
      byte = std::ilogb(scale) + kMxExponentBias;
    }
  }

 private:
  StoredWeights weights_;
};

gpu::Buffer scale_table(std::string name, const StoredWeights& weights, std::uint64_t count, bool of_zeros) {
  const std::uint32_t groups = weights.groups();
  if (weights.format.is_mxfp4())
    return {std::move(name), count * groups * weights.padded_n(), std::make_shared<ExponentContent>(weights)};
  const auto rows = [matrices = weights.matrices, groups, of_zeros](std::uint64_t row, std::uint32_t first,
                                                                    std::span<float> values) {
    const Quantiser& quantiser = matrices->quantiser(row / groups);
    for (std::uint32_t i = 0; i < values.size(); ++i) {
      values[i] =
          quantiser.scale(row % groups, first + i) * (of_zeros ? -quantiser.zero_point(row % groups, first + i) : 1);
    }
  };
  if (weights.format.is_fp8()) return matrix_buffer(std::move(name), count, 1, gpu::Element::kFloat, rows);
  return matrix_buffer(std::move(name), count * groups, weights.padded_n(), gpu::Element::kBf16, rows);
}

}  // namespace

Matrix StoredWeights::meaning(std::uint32_t matrix) const {
  if (format.bits == 16) return matrices->exact(matrix);
  return {k, n, [all = matrices, matrix](std::uint32_t row, std::uint32_t first, std::span<float> numbers) {
            all->quantiser(matrix).read(row, first, numbers);
          }};
}

StoredWeights place_weights(gpu::Program& program, const std::string& name, const Matrix& exact,
                            const WeightFormat& format) {
  return place_weights(
      program, name, 1, [exact](std::uint32_t /*matrix*/) { return exact; }, format);
}

StoredWeights place_weights(gpu::Program& program, const std::string& name, std::uint32_t count,
                            const std::function<Matrix(std::uint32_t)>& exact, const WeightFormat& format) {
  const Matrix first = exact(0);
  StoredWeights stored = {.format = format,
                          .k = first.rows,
                          .n = first.columns,
                          .matrices = std::make_shared<WeightMatrices>(count, exact, format)};
  stored.values =
      program.add({name, std::uint64_t{count} * stored.matrix_bytes(), std::make_shared<WeightContent>(stored)});
  if (format.bits < 16) stored.scales = program.add(scale_table(name + "_scales", stored, count, false));
  if (format.zero_points) stored.zeros = program.add(scale_table(name + "_zeros", stored, count, true));
  return stored;
}

}  // namespace attnsim::gemm
