#include "models/common/numbers/quantiles.h"

#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <optional>
#include <vector>

#include "models/common/numbers/bfloat.h"
#include "models/common/numbers/vectorised.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace attnsim {
namespace {

constexpr std::size_t kQuantiles = 1U << 15;
constexpr std::uint64_t kSigns = 0x8000'8000'8000'8000;

/// Quantile q has the rank q + 1/2.
double rank_of(double value) { return std::erf(value / std::numbers::sqrt2) * kQuantiles; }

std::vector<std::uint16_t> tabulate_quantiles() {
  std::vector<std::uint16_t> table(kQuantiles);
  std::size_t filled = 0;
  for (std::uint16_t code = bf16_nearest_even(1e-5F); filled < kQuantiles; ++code) {
    const double rank = rank_of((double{from_bf16(code)} + from_bf16(code + 1)) / 2);
    for (; filled < kQuantiles && static_cast<double>(filled) + 0.5 <= rank; ++filled) table[filled] = code;
  }
  return table;
}

const std::vector<std::uint16_t>& quantile_table() {
  static const std::vector<std::uint16_t> table = tabulate_quantiles();
  return table;
}

#ifdef __x86_64__

/// A value over its rank is a smooth function of the ranks that remain above it, within each octave of those. So one
/// vector holds a term's coefficients for all 16 octaves, and nothing is looked up in memory.
class Polynomials {
 public:
  Polynomials() {
    for (int octave = -1; octave < 15; ++octave) fit(octave);
  }

  [[gnu::target("avx512f")]] void shape(std::span<const std::uint16_t> draws, std::uint8_t* codes) const {
    constexpr std::size_t kAtOnce = 2;
    std::size_t first = 0;
    for (; first + kAtOnce * kDrawsAtOnce <= draws.size(); first += kAtOnce * kDrawsAtOnce)
      shape<kAtOnce>(&draws[first], codes + 2 * first);
    for (; first < draws.size(); first += kDrawsAtOnce) shape<1>(&draws[first], codes + 2 * first);
  }

 private:
  using Bits = std::uint32_t __attribute__((vector_size(64)));
  using Floats = float __attribute__((vector_size(64)));
  static constexpr int kTerms = 7;
  static constexpr float kMiddle = 1.5F;

  static double value_at(double rank) {
    double value = 0;
    for (double step = 4; step > 1e-15; step /= 2) value += rank_of(value + step) < rank ? step : 0;
    return value;
  }

  /// Newton's interpolation at Chebyshev's nodes, multiplied out.
  void fit(int octave) {
    std::array<double, kTerms> nodes;
    std::array<double, kTerms> terms;
    for (int i = 0; i < kTerms; ++i) {
      nodes[i] = std::cos(std::numbers::pi * (i + 0.5) / kTerms) / 2;
      const double rank = kQuantiles - std::ldexp(kMiddle + nodes[i], octave);
      terms[i] = value_at(rank) / rank;
    }
    for (int order = 1; order < kTerms; ++order) {
      for (int i = kTerms - 1; i >= order; --i) terms[i] = (terms[i] - terms[i - 1]) / (nodes[i] - nodes[i - order]);
    }
    for (int node = kTerms - 2; node >= 0; --node) {
      for (int i = node; i < kTerms - 1; ++i) terms[i] -= nodes[node] * terms[i + 1];
    }
    for (int i = 0; i < kTerms; ++i) coefficients_[i][(octave + 127) % 16] = static_cast<float>(terms[i]);
  }

  /// Each step is taken for all the vectors in turn, since it must wait for the one before.
  template <std::size_t kVectors>
  [[gnu::target("avx512f"), gnu::always_inline]] void shape(const std::uint16_t* draws, std::uint8_t* codes) const {
    struct Lanes {
      Floats rank;
      Floats within;
      Floats sum;
      Bits octave;
    };
    std::array<Bits, kVectors> pairs;
    std::array<Lanes, 2 * kVectors> halves;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < halves.size(); ++i) {
      std::memcpy(&pairs[i / 2], draws + i / 2 * kDrawsAtOnce, sizeof(Bits));
      const Floats rank =
          reinterpret_cast<Floats>((pairs[i / 2] >> i % 2 * 16 & 0x7FFFU) | 0x4B000000U) - (0x1p23F - 0.5F);
      const auto above = reinterpret_cast<Bits>(float{kQuantiles} - rank);
      const Floats within = reinterpret_cast<Floats>((above & 0x7FFFFFU) | 0x3F800000U) - kMiddle;
      halves[i] = {rank, within, coefficient(kTerms - 1, above >> 23), above >> 23};
    }
#pragma GCC unroll 8
    for (int term = kTerms - 2; term >= 0; --term) {
#pragma GCC unroll 8
      for (Lanes& half : halves) half.sum = _mm512_fmadd_ps(half.sum, half.within, coefficient(term, half.octave));
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kVectors; ++i) {
      const Bits low = reinterpret_cast<Bits>(halves[2 * i].sum * halves[2 * i].rank) + 0x8000U;
      const Bits high = reinterpret_cast<Bits>(halves[2 * i + 1].sum * halves[2 * i + 1].rank) + 0x8000U;
      const Bits shaped = low >> 16 | (high & 0xFFFF0000U) | (pairs[i] & 0x80008000U);
      std::memcpy(codes + i * sizeof shaped, &shaped, sizeof shaped);
    }
  }

  [[gnu::target("avx512f"), gnu::always_inline]] Floats coefficient(int term, Bits octave) const {
    return _mm512_maskz_permutexvar_ps(0xFFFF, reinterpret_cast<__m512i>(octave),
                                       _mm512_loadu_ps(coefficients_[term].data()));
  }

  alignas(64) std::array<std::array<float, 16>, kTerms> coefficients_;  ///< By term, and a float's exponent modulo 16.
};

/// Only if the host can run them, and they give the table's value for every quantile.
std::optional<Polynomials> exact_polynomials() {
  if (!has_wide_vectors()) return std::nullopt;
  std::vector<std::uint16_t> all(kQuantiles);
  std::iota(all.begin(), all.end(), 0);
  const Polynomials polynomials;
  polynomials.shape(all, reinterpret_cast<std::uint8_t*>(all.data()));
  return all == quantile_table() ? std::optional(polynomials) : std::nullopt;
}

#else

struct Polynomials {
  static constexpr auto shape = shape_draws_by_table;
};
std::optional<Polynomials> exact_polynomials() { return std::nullopt; }

#endif

const std::optional<Polynomials>& quick_way() {
  static const std::optional<Polynomials> polynomials = exact_polynomials();
  return polynomials;
}

}  // namespace

void shape_draws_by_table(std::span<const std::uint16_t> draws, std::uint8_t* codes) {
  const std::uint16_t* table = quantile_table().data();
  for (std::size_t first = 0; first < draws.size(); first += 4) {
    std::uint64_t four = 0;
    std::memcpy(&four, &draws[first], sizeof four);
    std::uint64_t shaped = four & kSigns;
    for (std::size_t i = 0; i < 4; ++i) shaped |= std::uint64_t{table[(four >> 16 * i) % kQuantiles]} << 16 * i;
    // Left alone, GCC assembles vectors value by value, which is slower.
    asm("" : "+r"(shaped));
    std::memcpy(codes + 2 * first, &shaped, sizeof shaped);
  }
}

bool shapes_draws_by_polynomial() { return quick_way().has_value(); }

void shape_draws(std::span<const std::uint16_t> draws, std::uint8_t* codes) {
  const std::optional<Polynomials>& polynomials = quick_way();
  polynomials ? polynomials->shape(draws, codes) : shape_draws_by_table(draws, codes);
}

}  // namespace attnsim
