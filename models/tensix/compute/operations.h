// What a TRISC asks its engine to do.
#pragma once

#include <array>
#include <optional>
#include <variant>

#include "models/common/numbers/tile_math.h"
#include "models/common/numbers/vector_math.h"
#include "traces/event.h"

namespace attnsim::tensix {

class CircularBuffer;

/// A tile's place in L1.
struct StoredTile {
  std::uint32_t address = 0;
  std::uint32_t row_stride = 0;  ///< Non-zero if it lies row by row inside a wider block, and not in faces.
  DataFormat data = DataFormat::kBf16;
  std::uint8_t rows = kTileSide;
  bool granted = false;
  bool checked = true;  ///< False once it is known to lie outside its buffer.

  TileFormat format() const { return {data, rows}; }
};

struct Unpack {
  std::optional<StoredTile> src_a;
  std::optional<StoredTile> src_b;
  bool transpose_a = false;
  bool streamed = false;  ///< It follows another of the same matmul block, whose other operand stays.
  Broadcast broadcast_b = Broadcast::kNone;
};

/// An operation of the matrix unit, from the Src banks into a Dst slot.
struct MatrixOp {
  enum class Kind : std::uint8_t { kCopy, kElementwise, kMatmul, kReduce };
  Kind kind = Kind::kCopy;
  std::uint32_t slot = 0;
  std::uint32_t rows = kTileSide;
  Fidelity fidelity = Fidelity::kHiFi4;
  BinaryOp binary = BinaryOp::kAdd;
  bool accumulate = false;
  Pool pool = Pool::kSum;
  ReduceAxis axis = ReduceAxis::kRow;
  bool in_block = false;  ///< Part of a block reduction.
  bool keeps_a = false;   ///< The next operation uses the same bank.
  bool keeps_b = false;
};

struct VectorStep {
  VectorOp op;
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  std::uint32_t result = 0;
  Cycle cycles = 0;
};

struct Pack {
  std::uint32_t slot = 0;
  StoredTile target;
  bool accumulate = false;
  std::optional<ReduceAxis> keep_only;  ///< Zeroes all but the result of such a reduction.
};

enum class DstStep : std::uint8_t { kAcquire, kCommit, kWait, kRelease };

/// A pop on the unpack engine, a push on the pack engine.
struct BufferStep {
  CircularBuffer* buffer = nullptr;
  std::uint32_t pages = 0;
};

struct Reconfigure {};

using Operation = std::variant<Reconfigure, Unpack, MatrixOp, VectorStep, Pack, DstStep, BufferStep>;

/// What an operation may have to wait for.
enum class Need : std::uint8_t {
  kNothing,
  kFreeSrcA,
  kFullSrcA,
  kFreeSrcB,
  kFullSrcB,
  kFreeDst,
  kFullDst,
  kVectorUnit,
  kImpossible,
};
using Needs = std::array<Need, 2>;

constexpr Needs needs_of(const Unpack& step) {
  return {step.src_a ? Need::kFreeSrcA : Need::kNothing, step.src_b ? Need::kFreeSrcB : Need::kNothing};
}
constexpr Needs needs_of(const MatrixOp& step) {
  return {Need::kFullSrcA, step.kind != MatrixOp::Kind::kCopy ? Need::kFullSrcB : Need::kNothing};
}
constexpr Needs needs_of(DstStep step) { return {step <= DstStep::kCommit ? Need::kFreeDst : Need::kFullDst}; }
constexpr Needs needs_of(const VectorStep& /*step*/) { return {Need::kVectorUnit}; }
constexpr Needs needs_of(const auto& /*step*/) { return {}; }

}  // namespace attnsim::tensix
