// The checks that a warp group's calls go through, and the words of their findings.
#include <fmt/core.h>

#include <cstring>

#include "models/common/numbers/math/row_math.h"
#include "models/gpu/sm/group.h"

namespace attnsim::gpu {
namespace {

std::string_view verb_of(Touch touch) {
  constexpr std::array<std::string_view, 5> kVerbs = {"loads from", "starts a wgmma that reads", "stores to",
                                                      "starts a cp.async into", "starts a TMA copy into"};
  return kVerbs.at(static_cast<std::size_t>(touch));
}

std::string_view cure_for(Touch earlier) {
  switch (earlier) {
    case Touch::kProduct:
      return "call wait_wgmma before releasing the stage, and wait for the release before refilling";
    case Touch::kCpAsync: return "wait for the copy (wait_copies, or arrive_after_copies), and tell the other groups";
    case Touch::kTma: return "wait for the copy's mbarrier, with parity (use / stages) % 2";
    default: return "put a barrier between the two";
  }
}

Diagnosis stray_row(const Buffer& buffer, std::int64_t offset, std::uint32_t row, std::uint32_t bytes) {
  constexpr std::int64_t kWrap = std::int64_t{1} << 32;
  Diagnosis diagnosis = {.message = fmt::format("row {} is {} B at offset {} of '{}', which has {} B", row, bytes,
                                                offset, buffer.name, buffer.bytes),
                         .cure = "check the index, and leave out rows past the end",
                         .consequence = true};
  // The offset may have been counted in bytes, or in elements of two or four.
  for (const std::int64_t unit : {1, 2, 4}) {
    if (offset >= 0 || offset < -kWrap * unit / 2 || offset + kWrap * unit + bytes > std::int64_t(buffer.bytes))
      continue;
    diagnosis.message += fmt::format("; offset {} becomes that when it overflows 32 bits", offset + kWrap * unit);
    diagnosis.cure = "multiply the page by its stride in 64 bits";
    break;
  }
  return diagnosis;
}

}  // namespace

void Group::halt(FindingKind kind, const std::string& message) {
  world_.raise(kind, origin(), [&] { return Diagnosis{.message = message + "; the run ends here"}; });
  throw Halted();
}

void Group::require(bool holds, const char* rule) {
  if (!holds) halt(FindingKind::kComputeState, rule);
}

void Group::touch(Shared where, Touch how, Moment over) {
  SharedMemory& shared = cta_.shared;
  require(where.array < cta_.grid.launch.arrays.size(), "this launch has no such array in shared memory");
  if (!shared.holds(where)) {
    const SharedArray& array = cta_.grid.launch.arrays[where.array];
    halt(FindingKind::kOutOfBounds,
         fmt::format("{} rows from {}, {} B from {}, are not within {}: it has {} stages of {} rows of {} B",
                     where.rows, where.first_row, where.bytes, where.first_byte, shared.name_of(where), array.stages,
                     array.rows, array.row_bytes));
  }
  if (world_.tracing() && !is_write(how)) cta_.levels.on_read(where, origin());
  const std::optional<SharedAccess> earlier = shared.record({where, how, over, origin()}, known_);
  if (!earlier || !world_.options.check_ordering) return;

  // A wait that passes on an old phase lets the read come before the copy is issued, or before it lands.
  const SharedAccess access = {where, how, over, origin()};
  const SharedAccess& copy = is_write(how) ? access : *earlier;
  const SharedAccess& reader = is_write(how) ? *earlier : access;
  const PhaseBarrier* mbarrier = cta_.barrier_of_strand(copy.over.strand);
  const bool wrong_phase = mbarrier != nullptr && !is_write(reader.touch) &&
                           mbarrier->last_wait.actor == reader.origin.actor &&
                           (!is_write(how) || mbarrier->last_wait_was_repeat);
  const bool unawaited = earlier->touch == Touch::kCpAsync || earlier->touch == Touch::kTma;
  const FindingKind kind = unawaited && !is_write(how) ? FindingKind::kMissingBarrier : FindingKind::kRace;
  world_.raise(wrong_phase ? FindingKind::kMbarrier : kind, origin(), [&] {
    Diagnosis diagnosis = {
        .message = fmt::format("{} {}, but nothing orders this after the end of an earlier {}", verb_of(how),
                               shared.name_of(where), is_write(earlier->touch) ? "write" : "read"),
        .cure = std::string(cure_for(earlier->touch)),
        .related = {world_.related(earlier->origin, fmt::format("{} it", verb_of(earlier->touch)))},
        .consequence = true};
    if (wrong_phase) {
      diagnosis.message =
          fmt::format("{} {}, which is filled in phase {} of {}, but the reader's wait skips that phase", verb_of(how),
                      shared.name_of(where), copy.over.count - 1, mbarrier->name());
      diagnosis.cure = cure_for(Touch::kTma);
      diagnosis.related.push_back(world_.related(mbarrier->last_wait, "waits"));
    }
    return diagnosis;
  });
}

Rows Group::checked(Rows rows, std::uint32_t alignment) {
  require(rows.first.buffer < world_.program.buffers.size(), "there is no such buffer in global memory");
  require(rows.offsets.empty() || rows.offsets.size() >= rows.count, "there are fewer offsets than rows");
  const Buffer& buffer = world_.program.buffers[rows.first.buffer];
  const auto limit = static_cast<std::int64_t>(buffer.bytes) - rows.bytes;
  std::uint64_t low_bits = rows.bytes;
  for (std::uint32_t row = 0; row < rows.count; ++row) {
    const std::int64_t offset = rows.offset_of(row);
    low_bits |= offset;
    if (offset >= 0 && offset <= limit) continue;
    world_.raise(FindingKind::kOutOfBounds, origin(), [&] { return stray_row(buffer, offset, row, rows.bytes); });
    rows.count = 0;
  }
  if (rows.count > 0 && low_bits % alignment != 0) {
    world_.raise(FindingKind::kMisaligned, origin(), [&] {
      return Diagnosis{
          .message = fmt::format("the rows of '{}' must start and end on multiples of {} B", buffer.name, alignment),
          .cure = "pad the rows, or use a narrower kind of access"};
    });
  }
  return rows;
}

void Group::touch(const Rows& rows, GlobalUse use) {
  if (use == GlobalUse::kWrite) world_.last_writers[rows.first.buffer] = origin();
  world_.races.check(rows, {use, false, known_.cta(), this_moment(), origin()}, known_);
}

void Group::touch_by_copy(const Rows& rows, Moment over) {
  world_.races.check(rows, {GlobalUse::kRead, true, known_.cta(), over, origin()}, known_);
}

void Group::report(const std::optional<BrokenLimit>& limit) {
  if (limit) world_.raise(limit->kind, origin(), [&] { return limit->diagnosis; });
}

void Group::use(const Fragment& tile, bool overwrites) {
  require(tile.rows > 0 && tile.live_rows <= tile.rows &&
              tile.values.size() == (has_values() ? std::size_t{tile.live_rows} * tile.columns : 0),
          "a fragment must come from WarpGroup::fragment, and keep its shape");
  operands_ready_ = std::max<Cycle>(operands_ready_, tile.history.loaded_at);
  const std::uint32_t product = std::max(tile.history.sum_of, overwrites ? tile.history.operand_of : 0);
  if (known_.covers({Strand::of_products(index_), product}) || !world_.options.check_ordering) return;
  world_.raise(FindingKind::kMissingBarrier, origin(), [&] {
    return Diagnosis{.message = "uses registers that belong to an unfinished wgmma",
                     .cure = fmt::format("call wait_wgmma({}) first", products_ - product),
                     .related = {world_.related({actor_, tile.history.product_site}, "starts it")}};
  });
}

void Group::track_nan(Fragment& result, std::initializer_list<const Fragment*> inputs,
                      const std::function<NanOrigin(std::uint32_t row)>& explain) {
  std::uint32_t inherited = 0;
  for (const Fragment* input : inputs) {
    if (inherited == 0 && input != nullptr) inherited = input->history.nan_origin;
  }
  result.history.nan_origin = 0;
  if (!holds_nan(result.values)) return;
  result.history.nan_origin = inherited;
  if (inherited != 0) return;

  std::vector<NanOrigin>& origins = world_.nan_origins;
  const auto known = std::ranges::find(origins, site_, [](const NanOrigin& other) { return other.origin.site; });
  result.history.nan_origin = known - origins.begin() + 1;
  if (known != origins.end()) return;
  std::uint32_t row = 0;
  while (!holds_nan({&result.at(row), result.columns})) ++row;
  origins.push_back(explain ? explain(row) : NanOrigin());
  origins.back().origin = origin();
  if (origins.back().diagnosis.message.empty()) {
    origins.back().diagnosis = {.message = fmt::format("makes the first NaN, in row {}", row),
                                .cure = "look for infinity minus infinity, or zero times infinity"};
  }
}

std::optional<NanOrigin> Group::nan_in(Shared where, Element element) {
  std::vector<float> values(where.bytes / bytes_of(element));
  for (std::uint32_t row = 0; row < where.rows; ++row) {
    const Shared line = where.row_range(row, 1);
    if (element == Element::kBf16) {
      widen_from_bf16(cta_.shared.bytes(line).data(), values);
    } else {
      std::memcpy(values.data(), cta_.shared.bytes(line).data(), values.size() * sizeof(float));
    }
    if (!holds_nan(values)) continue;
    const SharedAccess* write = cta_.shared.last_write(line);
    NanOrigin nan = {.kind = write != nullptr ? FindingKind::kNan : FindingKind::kUninitialized};
    nan.diagnosis = {.message = fmt::format("reads row {} of {}, which {}", line.first_row, cta_.shared.name_of(where),
                                            write != nullptr ? "holds NaN" : "nothing has written"),
                     .cure = "fill rows past the sequence's end with zeros: a weight of zero does not cancel a NaN"};
    if (write != nullptr) nan.diagnosis.related.push_back(world_.related(write->origin, "fills it"));
    return nan;
  }
  return std::nullopt;
}

}  // namespace attnsim::gpu
