#include "models/gpu/sm/copy_limits.h"

#include <fmt/core.h>

#include <vector>

namespace attnsim::gpu {
namespace {

constexpr std::uint32_t kBoxAlignment = 128;
constexpr std::uint32_t kMostBoxRowBytes = 256 * 8;  // 256 elements of the widest type.
constexpr std::uint32_t kMostRowDimensions = 4;      // A tensor has five, and the first runs along a row.

/// Whether the rows are a box of a tensor with so many dimensions of rows, none of which has a negative stride.
bool is_box(const Rows& rows, std::uint32_t dimensions) {
  if (rows.count <= 1) return true;
  if (dimensions == 0 || rows.offset_of(1) < rows.offset_of(0)) return false;
  const std::uint32_t inner = rows.evenly_spaced_from(0);
  if (inner == rows.count) return true;
  if (rows.count % inner != 0) return false;
  std::vector<std::int64_t> starts;
  for (std::uint32_t row = 0; row < rows.count; ++row) {
    if (row % inner == 0) starts.push_back(rows.offset_of(row));
    if (rows.offset_of(row) - starts.back() != rows.offset_of(row % inner) - rows.offset_of(0)) return false;
  }
  return is_box(gathered({}, starts, rows.bytes), dimensions - 1);
}

/// Such a copy needs no tensor map: cp.async.bulk makes it.
bool is_contiguous(const CopyTarget& to, const Rows& from) {
  if (to.rows == 1) return true;
  const std::int64_t stride = from.offsets.size() > 1 ? from.offsets[1] - from.offsets[0] : from.stride;
  return to.bytes == to.pitch && stride == to.bytes && from.evenly_spaced_from(0) == from.count;
}

BrokenLimit misaligned_target(std::string_view copy, std::string_view what, std::uint64_t value, std::uint32_t unit) {
  return {FindingKind::kMisaligned,
          {.message = fmt::format("{} needs its target's {} to be a multiple of {} B, not {}", copy, what, unit, value),
           .cure = "pad the array's rows or stages, and start the copy on such a multiple"}};
}

}  // namespace

std::optional<BrokenLimit> cp_async_limit(const CopyTarget& to, Rest rest) {
  constexpr std::uint32_t kUnit = kNarrowestCopyBytes;
  if (to.offset % kUnit != 0) return misaligned_target("cp.async", "offset in shared memory", to.offset, kUnit);
  if (to.rows > 1 && to.pitch % kUnit != 0) return misaligned_target("cp.async", "pitch", to.pitch, kUnit);
  if (rest == Rest::kZero && to.bytes % kUnit != 0) return misaligned_target("cp.async", "width", to.bytes, kUnit);
  return std::nullopt;
}

std::optional<BrokenLimit> tma_limit(const CopyTarget& to, const Rows& from) {
  const bool is_bulk = is_contiguous(to, from);
  const std::uint32_t unit = is_bulk ? kWidestCopyBytes : kBoxAlignment;
  if (to.offset % unit != 0) return misaligned_target("TMA", "offset in shared memory", to.offset, unit);
  if (to.bytes % kWidestCopyBytes != 0) return misaligned_target("TMA", "width", to.bytes, kWidestCopyBytes);
  if (is_bulk) return std::nullopt;
  if (to.pitch % kWidestCopyBytes != 0) return misaligned_target("TMA", "pitch", to.pitch, kWidestCopyBytes);
  if (to.rows > kMostBoxRows || to.bytes > kMostBoxRowBytes) {
    return BrokenLimit{FindingKind::kBadTransfer,
                       {.message = fmt::format("a box of TMA has at most {} rows of {} B, and this has {} of {} B",
                                               kMostBoxRows, kMostBoxRowBytes, to.rows, to.bytes),
                        .cure = "make several copies on the one mbarrier"}};
  }
  if (is_box(from, kMostRowDimensions)) return std::nullopt;
  return BrokenLimit{FindingKind::kBadTransfer,
                     {.message = "TMA copies a box of a tensor, and these rows are scattered or run backwards",
                      .cure = "make a copy for each run of evenly spaced rows, or use cp_async"}};
}

}  // namespace attnsim::gpu
