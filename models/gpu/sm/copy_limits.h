// The copies that an H100 can make. The rules are those of NVIDIA's PTX ISA (cp.async, cp.async.bulk and
// cp.async.bulk.tensor) and of cuTensorMapEncodeTiled.
#pragma once

#include <optional>

#include "models/common/findings.h"
#include "models/gpu/memory/rows.h"

namespace attnsim::gpu {

inline constexpr std::uint32_t kNarrowestCopyBytes = 4;
inline constexpr std::uint32_t kWidestCopyBytes = 16;
inline constexpr std::uint32_t kMostBoxRows = 256;

/// Where a copy lands in shared memory.
struct CopyTarget {
  std::uint64_t offset = 0;  ///< From a multiple of 128 bytes, such as the start of an array.
  std::uint32_t rows = 0;
  std::uint32_t bytes = 0;  ///< In each row.
  std::uint32_t pitch = 0;
};

struct BrokenLimit {
  FindingKind kind;
  Diagnosis diagnosis;
};

/// These two leave the alignment of the source to the check of every access to global memory.
std::optional<BrokenLimit> cp_async_limit(const CopyTarget& to, Rest rest);
std::optional<BrokenLimit> tma_limit(const CopyTarget& to, const Rows& from);

}  // namespace attnsim::gpu
