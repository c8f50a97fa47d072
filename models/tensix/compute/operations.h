// What a TRISC asks its engine to do.
#pragma once

#include <optional>
#include <variant>

#include "models/common/numbers/math/tile_math.h"
#include "models/common/numbers/math/vector_math.h"

namespace attnsim::tensix {

/// A tile's place in L1. With 0 rows it stands for no tile.
struct StoredTile {
  std::uint32_t address = 0;
  std::uint32_t row_stride = 0;  ///< Non-zero if it lies row by row inside a wider block, and not in faces.
  DataFormat data = DataFormat::kBf16;
  std::uint8_t rows = 0;
  bool granted : 1 = false;
  bool is_beside_grant : 1 = false;  ///< It is not granted, but other pages of its buffer are.
  bool checked = true;               ///< False once it is known to lie outside its buffer.

  explicit operator bool() const { return rows != 0; }
  TileFormat format() const { return {data, rows}; }
  bool is_plain() const { return row_stride == 0 && checked; }
  /// The bytes that the tile spans in L1, gaps included.
  std::uint64_t extent() const {
    return row_stride == 0 ? format().bytes() : std::uint64_t{row_stride} * (rows - 1) + stored_bytes(data, kTileSide);
  }
};

struct Unpack {
  StoredTile src_a;
  StoredTile src_b;
  bool transpose_a = false;
  bool swap_faces_a = false;
  /// The tile follows another of the same matmul block, which keeps its other operand. Such a tile has a lower
  /// overhead.
  bool streamed = false;
  Broadcast broadcast_b = Broadcast::kNone;
};

/// An operation of the matrix unit, from the Src banks into a Dst slot.
struct MatrixOp {
  enum class Kind : std::uint8_t { kCopy, kElementwise, kMatmul, kReduce };
  Kind kind = Kind::kCopy;
  std::uint8_t slot = 0;
  std::uint8_t rows = kTileSide;
  Fidelity fidelity = Fidelity::kHiFi4;
  BinaryOp binary = BinaryOp::kAdd;
  bool accumulate = false;
  Pool pool = Pool::kSum;
  ReduceAxis axis = ReduceAxis::kRow;
  bool in_block = false;  ///< Part of a block reduction.
  bool keeps_a = false;   ///< The next operation uses the same bank.
  bool keeps_b = false;

  bool uses_b() const { return kind != Kind::kCopy; }
  bool frees_b() const { return uses_b() && !keeps_b; }
};

constexpr std::string_view name_of(MatrixOp::Kind kind) {
  constexpr std::array<std::string_view, 4> kNames = {"copy", "elementwise", "matmul", "reduce"};
  return kNames.at(static_cast<std::size_t>(kind));
}

struct VectorStep {
  VectorOp op;
  std::uint8_t first = 0;
  std::uint8_t second = 0;
  std::uint8_t result = 0;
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
  std::uint32_t buffer = 0;
  std::uint32_t pages = 0;
};

struct Reconfigure {};

using Operation = std::variant<Reconfigure, Unpack, MatrixOp, VectorStep, Pack, DstStep, BufferStep>;

/// Packs and buffer steps always change state. Other operations only take time, unless the run computes values, checks
/// ordering or writes a trace.
template <typename Step>
inline constexpr bool kAlwaysHasEffect = std::is_same_v<Step, Pack> || std::is_same_v<Step, BufferStep>;

}  // namespace attnsim::tensix
