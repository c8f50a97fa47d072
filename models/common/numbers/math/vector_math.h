// The vector unit's functions, built from basic operations alone so that every host gives the same bits.
#pragma once

#include "models/common/numbers/tile.h"

namespace attnsim {

/// Numbered as the device headers pass them. Traces store binaries that hold these numbers, so append only.
enum class VectorFunction : std::uint8_t {
  kExp,  ///< exp(parameter * x)
  kReciprocal,
  kLog,
  kNegate,
  kSoftplus,  ///< log(1 + exp(parameter * x)) / parameter, or x once parameter * x passes `threshold`
  kSqrt,
  kRsqrt,
  kRelu,
  kAbs,
  kSquare,
  kSigmoid,
  kSilu,
  kTanh,
  kFill,
  kAddScalar,
  kMultiplyScalar,
  kMax,  ///< This and the following take a second tile.
  kMin,
  kAdd,
  kSubtract,
  kMultiply,
};
inline constexpr std::uint32_t kVectorFunctions = static_cast<std::uint32_t>(VectorFunction::kMultiply) + 1;

std::string_view name_of(VectorFunction function);

struct VectorOp {
  VectorFunction function = VectorFunction::kExp;
  float parameter = 1;
  float threshold = 0;
  std::uint32_t rows = kTileSide;  ///< The part of the tile that is visited.
  std::uint32_t columns = kTileSide;
};

/// The tiles may be the same one.
void apply(const VectorOp& op, const Tile& first, const Tile& second, Tile& result);

}  // namespace attnsim
