// The matrix unit's arithmetic. Products are exact and sums have a fixed order, so every host gives the same bits.
#pragma once

#include "models/common/numbers/tile.h"

namespace attnsim {

/// How many of the four partial products a multiplication adds up.
enum class Fidelity : std::uint8_t { kLoFi = 1, kHiFi2, kHiFi3, kHiFi4 };

std::string_view name_of(Fidelity fidelity);
/// Throws an InputError that names `what`.
Fidelity fidelity_named(std::string_view name, std::string_view what);

/// The mantissa bits of each operand that a fidelity multiplies in full. HiFi3 adds one partial product to HiFi2.
struct MultipliedBits {
  std::uint32_t src_a;
  std::uint32_t src_b;
};
inline constexpr MultipliedBits kLoFiBits = {4, 6};
constexpr MultipliedBits multiplied_bits(Fidelity fidelity) {
  return {fidelity == Fidelity::kLoFi ? kLoFiBits.src_a : 9, fidelity == Fidelity::kHiFi4 ? 10 : kLoFiBits.src_b};
}

enum class BinaryOp : std::uint8_t { kAdd, kSubtract, kMultiply };
enum class Broadcast : std::uint8_t { kNone, kColumn, kRow, kScalar };
enum class Pool : std::uint8_t { kSum, kMax };
enum class ReduceAxis : std::uint8_t { kRow, kColumn, kScalar };

// Where a function takes `rows`, it leaves the values of the other rows alone.

/// sum += left x right. The left operand passes through SrcB and the right one through SrcA.
void matmul_accumulate(const Tile& left, const Tile& right, Fidelity fidelity, Tile& sum,
                       std::uint32_t rows = kTileSide);

/// result = a op b, added to `result` if `accumulate`. Here `a` is SrcA.
void elementwise(BinaryOp op, const Tile& a, const Tile& b, Fidelity fidelity, bool accumulate, Tile& result,
                 std::uint32_t rows = kTileSide);

/// Spreads the first column, row or value over the tile.
void broadcast(Broadcast kind, Tile& tile);
void transpose(Tile& tile);
/// Exchanges the top right and bottom left faces.
void swap_faces(Tile& tile);

/// Folds `input`, scaled by the first row of each face of `scaler`, into the first column, row or value of `result`.
/// A maximum ignores what `result` held if `fresh`.
void reduce(Pool pool, ReduceAxis axis, const Tile& input, const Tile& scaler, std::uint32_t rows, bool fresh,
            Tile& result);

/// Keeps the 19 bits that SrcA and SrcB hold.
void truncate_to_tf32(Tile& tile);
/// Rounds to bf16 unless Dst is `fp32`. Returns whether every value was finite, defined or not.
bool settle_in_dst(Tile& tile, std::uint32_t rows, bool fp32);

enum class Finiteness : std::uint8_t { kFinite, kInfinite, kNan };
/// The worst among the defined values.
Finiteness finiteness_of(const Tile& tile, std::uint32_t rows);

}  // namespace attnsim
