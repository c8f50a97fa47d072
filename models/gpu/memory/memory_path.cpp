#include "models/gpu/memory/memory_path.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace attnsim::gpu {
namespace {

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

double MemoryPath::transfer(Path path, const Rows& rows, Origin origin, std::uint32_t sharers) {
  const double done = request(path, rows, sharers) + (path == Path::kWrite ? 0 : world_.spec.sm.copy_latency);
  const std::uint64_t id = world_.transfers++;
  if (!world_.tracing()) return done;
  const bool is_store = path == Path::kWrite;
  const Bytes bytes = std::uint64_t{rows.count} * rows.bytes;
  const trace::ObjectId near = Names::shared_memory_id(sm_);
  const trace::ObjectId far = Names::buffer_id(rows.first.buffer);
  trace::Event event = {
      .kind = trace::EventKind::kTransferBegin,
      .detail = static_cast<std::uint8_t>(is_store ? trace::TransferKind::kWrite : trace::TransferKind::kRead),
      .actor = origin.actor,
      .site = origin.site,
      .object = is_store ? near : far,
      .other = is_store ? far : near,
      .amount = static_cast<std::int64_t>(bytes),
      .value = static_cast<std::int64_t>(id)};
  world_.emit(event);
  world_.in_flight[id] = {origin, {rows.first.buffer, rows.count > 0 ? rows.offset_of(0) : 0}, bytes, is_store};
  event.kind = trace::EventKind::kTransferEnd;
  world_.queue.call(static_cast<Cycle>(done), [&world = world_, event] {
    world.emit(event);
    world.in_flight.erase(event.value);
  });
  return done;
}

double MemoryPath::request(Path path, const Rows& rows, std::uint32_t sharers) {
  const SmSpec& spec = world_.spec.sm;
  const std::array rates = {spec.read_bytes_per_cycle, spec.tma_bytes_per_cycle, spec.write_bytes_per_cycle};
  double& free_at = path == Path::kWrite ? write_free_at_ : read_free_at_;
  MemoryRequest sent = {.is_write = path == Path::kWrite,
                        .base = world_.memory.address_of(rows.first.buffer),
                        .rows = rows,
                        .now = world_.now(),
                        .port_time = free_at,
                        .port_cycles_per_byte = clock_.slowdown / rates.at(static_cast<std::size_t>(path)),
                        .port_cycles_per_row = path == Path::kTma ? spec.tma_row_cycles * clock_.slowdown : 0,
                        .least_sectors = path == Path::kTma ? spec.tma_request_bytes / kSectorBytes : 0,
                        .sharers = sharers};
  l2_.transport(sent);
  free_at = sent.port_time;
  return sent.done + static_cast<double>(world_.jitter.delay());
}

double MemoryPath::load_cached(Global word) {
  const std::uint64_t sector = (world_.memory.address_of(word.buffer) + word.offset) / kSectorBytes;
  CachedSector& cached = l1_[sector % l1_.size()];
  if (cached.sector != sector) cached = {sector, request(Path::kRead, {word, 1, sizeof(std::int32_t)}, 1)};
  return std::max(cached.ready, static_cast<double>(world_.now()) + world_.spec.sm.l1_latency * clock_.slowdown);
}

Rows checked_rows(World& world, Rows rows, Bytes alignment, Origin origin) {
  const Buffer& buffer = world.program.buffers[rows.first.buffer];
  const auto limit = static_cast<std::int64_t>(buffer.bytes) - rows.bytes;
  std::uint64_t low_bits = rows.bytes;
  for (std::uint32_t row = 0; row < rows.count; ++row) {
    const std::int64_t offset = rows.offset_of(row);
    low_bits |= offset;
    if (offset >= 0 && offset <= limit) continue;
    world.raise(FindingKind::kOutOfBounds, origin, [&] { return stray_row(buffer, offset, row, rows.bytes); });
    rows.count = 0;
  }
  if (rows.count > 0 && low_bits % alignment != 0) {
    world.raise(FindingKind::kMisaligned, origin, [&] {
      return Diagnosis{
          .message = fmt::format("the rows of '{}' must start and end on multiples of {} B", buffer.name, alignment),
          .cure = "pad the rows, or use a narrower kind of access"};
    });
  }
  return rows;
}

}  // namespace attnsim::gpu
