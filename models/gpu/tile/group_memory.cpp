// Loads and stores between registers and memory.
#include <fmt/core.h>

#include "models/common/numbers/math/row_math.h"
#include "models/gpu/tile/elements.h"
#include "models/gpu/tile/group.h"

namespace attnsim::gpu {
namespace {

constexpr const char* kTileShape = "the rows must fit the fragment";

std::span<const float> row_of(const Fragment& tile, std::uint32_t row, std::size_t columns) {
  return std::span(tile.values).subspan(std::size_t{row} * tile.columns, columns);
}

/// The instructions that move a fragment: 16 bytes a thread at a time, and a conversion for each narrow pair.
Instructions moving(const Fragment& tile, Element element, double moved_bytes) {
  const double values = static_cast<double>(tile.rows) * tile.columns / kGroupThreads;
  return {.alu = element == Element::kFloat ? 0 : values / 2,
          .memory = std::ceil(values * bytes_of(element) / 16),
          .wavefronts = moved_bytes / kLineBytes / 4};
}

}  // namespace

void Group::touch(Shared where, Touch how, Milestone over) {
  SharedMemory& shared = cta_.shared;
  require(where.array < cta_.grid.launch.arrays.size(), "this launch has no such array in shared memory");
  if (!shared.holds(where)) {
    const SharedArray& array = cta_.grid.launch.arrays[where.array];
    halt(FindingKind::kOutOfBounds,
         fmt::format("{} rows from {}, {} B from {}, are not within {}: it has {} stages of {} rows of {} B",
                     where.rows, where.first_row, where.bytes, where.first_byte, shared.name_of(where), array.stages,
                     array.rows, array.row_bytes));
  }
  if (world_.tracing() && !is_write(how)) cta_.levels.on_read(where, origin_);
  cta_.races.check({where, how, over, origin_}, known_);
}

Rows Group::touch(Rows rows, Bytes alignment, GlobalUse use) {
  rows = checked(rows, alignment);
  if (use == GlobalUse::kWrite) world_.last_writers[rows.first.buffer] = origin_;
  world_.races.check(rows, {use, false, known_.cta(), this_step(), origin_}, known_);
  return rows;
}

Rows Group::checked(Rows rows, Bytes alignment) {
  require(rows.first.buffer < world_.program.buffers.size(), "there is no such buffer in global memory");
  require(rows.offsets.empty() || rows.offsets.size() >= rows.count, "there are fewer offsets than rows");
  return checked_rows(world_, rows, alignment, origin_);
}

double Group::transfer(Path path, const Rows& rows) {
  cta_.grid.statistics.working_sms.set(cta_.place.sm);
  return cta_.sm.memory.transfer(path, rows, origin_);
}

double Group::matrix_wavefronts(Shared where) const {
  constexpr std::uint32_t kMatrices = 4;
  constexpr std::uint32_t kMatrixRowBytes = 16;
  const SharedArray& array = cta_.grid.launch.arrays[where.array];
  if (array.swizzled) return kMatrices;
  std::array<std::uint32_t, 8> addresses{};
  for (std::uint32_t row = 0; row < addresses.size(); ++row) addresses[row] = row * array.row_bytes;
  return kMatrices * bank_wavefronts(addresses, kMatrixRowBytes);
}

void Group::store_bytes(Global to, std::span<const std::uint8_t> bytes) {
  const Buffer& buffer = world_.program.buffers[to.buffer];
  if (!world_.memory.write(to, bytes) || !buffer.written_once) return;
  world_.raise(FindingKind::kRace, origin_, [&] {
    return Diagnosis{
        .message = fmt::format("stores {} B at offset {} of '{}' a second time", bytes.size(), to.offset, buffer.name),
        .cure = "each output has one owner: check the arithmetic of the store's index"};
  });
}

Group::Pause Group::send_stores(const Rows& rows) {
  stores_done_ = std::max(stores_done_, transfer(Path::kWrite, rows));
  cta_.grid.stores_done = std::max(cta_.grid.stores_done, stores_done_);
  return until(cta_.sm.memory.write_port_free_at(), Activity::kMemoryWait, "its stores");
}

Task Group::load(Fragment& to, Rows from, Element element, Here here) {
  co_await settle(here);
  to.history.loaded_at = 0;
  use(to, true);
  const std::uint32_t columns = from.bytes / bytes_of(element);
  require(from.count <= to.rows && columns <= to.columns, kTileShape);
  from = touch(from, bytes_of(element), GlobalUse::kRead);
  issue(moving(to, element, static_cast<double>(from.count) * from.bytes));
  to.history.loaded_at = static_cast<Cycle>(transfer(Path::kRead, from));
  if (to.values.empty()) co_return;
  std::ranges::fill(to.values, 0.0F);
  std::vector<std::uint8_t> bytes(from.bytes);
  for (std::uint32_t row = 0; row < std::min(from.count, to.live_rows); ++row) {
    world_.memory.read({from.first.buffer, from.offset_of(row)}, bytes);
    decode_elements(bytes.data(), element, {&to.at(row), columns});
  }
  track_nan(to, {}, [&](std::uint32_t row) {
    const Global start = {from.first.buffer, from.offset_of(row)};
    const bool unwritten = world_.memory.first_unwritten(start, from.bytes).has_value();
    NanCause nan = {.kind = unwritten ? FindingKind::kUninitialized : FindingKind::kNan};
    nan.diagnosis.message =
        fmt::format("loads offset {} of '{}', which {}", start.offset, world_.program.buffers[start.buffer].name,
                    unwritten ? "nothing has written" : "holds NaN");
    return nan;
  });
}

Task Group::load(Fragment& to, Shared from, Element element, Here here) {
  co_await settle(here);
  use(to, true);
  touch(from, Touch::kLoad, this_step());
  require(from.rows == to.rows && from.bytes == to.columns * bytes_of(element), kTileShape);
  const double loads = moving(to, element, 0).memory;
  issue({.memory = loads, .wavefronts = loads * matrix_wavefronts(from)});
  stall(spec_.shared_latency);
  if (to.values.empty()) co_return;
  for (std::uint32_t row = 0; row < to.live_rows; ++row)
    decode_elements(cta_.shared.bytes(from.row_range(row, 1)).data(), element, {&to.at(row), to.columns});
  to.history.nan_origin = cta_.nan_origins[from.array];
  track_nan(to, {&to}, [&](std::uint32_t row) { return nan_in(cta_, from.row_range(row, 1), element); });
}

Task Group::store(Rows to, const Fragment& from, Element element, Here here) {
  at(here);
  use(from);
  const std::uint32_t columns = to.bytes / bytes_of(element);
  require(to.count <= from.live_rows && columns <= from.columns, "the rows must be live rows of the fragment");
  issue(moving(from, element, 0));
  co_await settle(here);
  to = touch(to, bytes_of(element), GlobalUse::kWrite);
  std::vector<std::uint8_t> bytes(has_values() ? to.bytes : 0);
  for (std::uint32_t row = 0; row < to.count && has_values(); ++row) {
    encode_elements(row_of(from, row, columns), element, bytes.data());
    store_bytes({to.first.buffer, to.offset_of(row)}, bytes);
    if (from.history.nan_origin != 0 && holds_nan(row_of(from, row, columns)))
      cta_.nans.report(from, origin_, world_.program.buffers[to.first.buffer]);
  }
  co_await send_stores(to);
}

Task Group::store(Shared to, const Fragment& from, Element element, Here here) {
  at(here);
  use(from);
  co_await settle(here);
  touch(to, Touch::kStore, this_step());
  require(to.rows == from.rows && to.bytes == from.columns * bytes_of(element), kTileShape);
  const double stores = moving(from, element, 0).memory;
  issue({.memory = stores, .wavefronts = stores * matrix_wavefronts(to)});
  if (!has_values()) co_return;
  for (std::uint32_t row = 0; row < from.rows; ++row) {
    const std::span<std::uint8_t> line = cta_.shared.bytes(to.row_range(row, 1)).first(to.bytes);
    if (row < from.live_rows) {
      encode_elements(row_of(from, row, from.columns), element, line.data());
    } else {
      std::ranges::fill(line, 0);
    }
  }
  if (from.history.nan_origin != 0) cta_.nan_origins[to.array] = from.history.nan_origin;
}

Task Group::look_up(Global table, std::int64_t row, std::span<std::int32_t> entries, Here here) {
  constexpr std::int64_t kEntryBytes = sizeof(std::int32_t);
  issue({.memory = std::ceil(static_cast<double>(entries.size()) / kGroupThreads), .wavefronts = 1});
  co_await settle(here);
  checked({table}, kEntryBytes);
  const Buffer& buffer = world_.program.buffers[table.buffer];
  require(buffer.table_columns > 0 && buffer.content, "look_up takes a table that the host has filled");
  double ready = 0;
  std::vector<std::int64_t> offsets;
  std::pair<std::int64_t, std::int32_t> last = {INT64_MIN, 0};
  for (std::int32_t& entry : entries) {
    if (entry != last.first) {
      if (entry < 0 || std::cmp_greater_equal(entry, buffer.table_columns)) {
        world_.raise(FindingKind::kOutOfBounds, origin_, [&] {
          return Diagnosis{.message = fmt::format("reads entry {} of row {} of '{}', whose rows have {}", entry, row,
                                                  buffer.name, buffer.table_columns),
                           .cure = "look up only positions below the sequence's length; the next row is another's"};
        });
      }
      const Global word = table + (row * buffer.table_columns + entry) * kEntryBytes;
      last = {entry, 0};
      if (checked({word, 1, kEntryBytes}, kEntryBytes).count == 1) {
        offsets.push_back(word.offset);
        world_.memory.read(word, {reinterpret_cast<std::uint8_t*>(&last.second), kEntryBytes});
        ready = std::max(ready, cta_.sm.memory.load_cached(word));
      }
    }
    entry = last.second;
  }
  touch(gathered({table.buffer}, offsets, kEntryBytes), 1, GlobalUse::kRead);
  co_await until(ready, Activity::kMemoryWait, "its loads");
}

Task Group::store_word(Shared to, std::int32_t value, Here here) {
  issue({.memory = 1, .wavefronts = 1});
  co_await settle(here);
  touch(to, Touch::kStore, this_step());
  cta_.shared.word(to) = value;
}

Task Group::load_word(Shared from, std::int32_t& value, Here here) {
  co_await settle(here);
  touch(from, Touch::kLoad, this_step());
  if (cta_.races.last_write(from) == nullptr)
    halt(FindingKind::kUninitialized, fmt::format("nothing has written {}", cta_.shared.name_of(from)));
  value = cta_.shared.word(from);
  issue({.memory = 1, .wavefronts = 1});
  stall(spec_.shared_latency);
}

Task Group::read(Shared from, std::span<const std::uint8_t>& bytes, Here here) {
  co_await settle(here);
  touch(from, Touch::kLoad, this_step());
  bytes = cta_.shared.bytes(from);
}

Task Group::write(Shared to, std::span<std::uint8_t>& bytes, Here here) {
  co_await settle(here);
  touch(to, Touch::kStore, this_step());
  bytes = cta_.shared.bytes(to);
}

Task Group::read(Rows from, std::span<std::uint8_t> bytes, Here here) {
  co_await settle(here);
  require(!has_values() || bytes.size() >= std::size_t{from.count} * from.bytes, "the rows must fit the span");
  from = touch(from, 1, GlobalUse::kRead);
  for (std::size_t row = 0; row < from.count && has_values(); ++row)
    world_.memory.read({from.first.buffer, from.offset_of(row)}, bytes.subspan(row * from.bytes, from.bytes));
  co_await until(transfer(Path::kRead, from) - spec_.copy_latency, Activity::kMemoryWait, "its loads");
}

Task Group::write(Rows to, std::span<const std::uint8_t> bytes, Here here) {
  co_await settle(here);
  require(!has_values() || bytes.size() >= std::size_t{to.count} * to.bytes, "the span must cover the rows");
  to = touch(to, 1, GlobalUse::kWrite);
  for (std::size_t row = 0; row < to.count && has_values(); ++row)
    store_bytes({to.first.buffer, to.offset_of(row)}, bytes.subspan(row * to.bytes, to.bytes));
  co_await send_stores(to);
}

}  // namespace attnsim::gpu
