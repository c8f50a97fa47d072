#include "models/gpu/memory/l2_cache.h"

#include <cstring>
#include <utility>

#include "models/common/prefetch.h"
#include "models/gpu/memory/global_memory.h"

namespace attnsim::gpu {
namespace {

/// No fill takes this long, so a later `filled_at` is one that has wrapped round.
constexpr std::uint32_t kLongestFill = 1U << 26;

constexpr std::uint32_t kRowsAhead = 8;

/// Widens a mask of sectors to whole pairs, since HBM moves 64 bytes at a time.
constexpr std::uint32_t in_pairs(std::uint32_t sectors) {
  return sectors | (sectors & 0b0101U) << 1 | (sectors & 0b1010U) >> 1;
}

}  // namespace

L2Cache::L2Cache(const ChipSpec& spec, std::uint64_t address_space, std::vector<HbmChannel*> channels)
    : spec_(spec.l2),
      hbm_(spec.dram, std::move(channels)),
      // An odd number of sets spreads rows that lie a power of two apart.
      sets_(spec.l2.usable_bytes / kLineBytes / Set().ways.size() | 1U, Set{}),
      walked_at_(address_space / GlobalMemory::kPageBytes + 1, -1) {}

void L2Cache::inherit(Bytes read_bytes, Bytes written_bytes) {
  constexpr std::uint32_t kAllSectors = 0b1111;
  const std::uint64_t bytes = read_bytes + written_bytes;
  const std::uint64_t first = walked_at_.size() * GlobalMemory::kPageBytes / kLineBytes;
  const std::uint64_t lines = std::min(bytes / kLineBytes, sets_.size() * Set().ways.size());
  std::uint64_t owed = 0;
  for (std::uint64_t line = first; line < first + lines; ++line) {
    double time = 0;
    Line& entry = find(line, 0, time);
    entry.valid = kAllSectors;
    owed += written_bytes;
    if (owed < bytes) continue;
    owed -= bytes;
    entry.dirty = kAllSectors;
    inherited_dirty_bytes_ += kLineBytes;
  }
}

L2Cache::Line& L2Cache::find(std::uint32_t line, Cycle now, double& time) {
  const auto set_count = static_cast<std::uint32_t>(sets_.size());
  const std::uint32_t tag = line / set_count + 1;
  auto& ways = sets_[line % set_count].ways;
  std::size_t way = 0;
  while (way + 1 < ways.size() && ways[way].tag != tag) ++way;
  const Line found = ways[way];
  if (found.tag == tag) {
    std::copy_backward(ways.begin(), ways.begin() + way, ways.begin() + way + 1);
    return ways[0] = found;
  }
  if (found.dirty != 0) {
    const std::uint64_t evicted = std::uint64_t{found.tag - 1U} * set_count + line % set_count;
    time = std::max(time, hbm_.write(evicted, found.dirty, now));
  }
  const auto old = ways;
  std::memcpy(&ways[1], old.data(), sizeof old - sizeof(Line));
  return ways[0] = {tag & 0xFFFFFFU, 0, 0, static_cast<std::uint32_t>(now)};
}

double L2Cache::read_line(std::uint32_t line, std::uint32_t sectors, Cycle now, double time) {
  const auto start = static_cast<double>(now);
  Line& entry = find(line, now, time);
  const std::uint32_t pending = entry.filled_at - static_cast<std::uint32_t>(now);
  const double filled = pending < kLongestFill ? start + pending : start;
  if ((sectors & ~entry.valid) == 0) return std::max(time, filled);

  const std::uint32_t missing = in_pairs(sectors) & ~entry.valid;
  load_.missed_sectors += sector_count(sectors & ~entry.valid);
  const Hbm::Service service = hbm_.read(line, missing, now);
  time = std::max(std::max(time, service.start) + service.latency, filled);
  entry.valid |= missing;
  entry.filled_at = static_cast<std::uint32_t>(static_cast<Cycle>(time));
  return time;
}

double L2Cache::write_line(std::uint32_t line, std::uint32_t sectors, Cycle now, double time) {
  Line& entry = find(line, now, time);
  entry.valid |= sectors;
  entry.dirty |= sectors;
  return time;
}

double L2Cache::translated_at(std::uint64_t address, double now) {
  double& walked = walked_at_[address / GlobalMemory::kPageBytes];
  if (walked < 0) walked = now + spec_.page_walk_cycles;
  return walked;
}

void L2Cache::prefetch_tags(std::uint64_t address) const {
  const Set* set = &sets_[static_cast<std::uint32_t>(address / kLineBytes) % static_cast<std::uint32_t>(sets_.size())];
  prefetch(set, 2 * sizeof(Set));
}

void L2Cache::transport(MemoryRequest& request) {
  const auto now = static_cast<double>(request.now);
  const double cycles_per_sector =
      kSectorBytes / (request.is_write ? spec_.write_bytes_per_cycle : spec_.read_bytes_per_cycle) / request.sharers;
  const double port_cycles_per_sector = kSectorBytes * request.port_cycles_per_byte;
  double port = std::max(request.port_time, now);
  const double backlog_end = std::max(free_at_, now);
  const double start =
      request.is_write ? std::max(writes_done_at_, std::min(backlog_end, now + spec_.queue_cycles)) : backlog_end;
  double slices = start;
  double done = now;
  std::uint64_t moved = 0;
  for (std::uint32_t row = 0; row < std::min(kRowsAhead, request.rows.count); ++row)
    prefetch_tags(request.base + request.rows.offset_of(row));
  for (std::uint32_t row = 0; row < request.rows.count && request.rows.bytes > 0; ++row) {
    const std::uint64_t address = request.base + request.rows.offset_of(row);
    if (row + kRowsAhead < request.rows.count) prefetch_tags(request.base + request.rows.offset_of(row + kRowsAhead));
    const double translated = translated_at(address, now);
    const double row_end = port + request.port_cycles_per_row;
    const std::uint64_t last = (address + request.rows.bytes - 1) / kSectorBytes;
    for (std::uint64_t sector = address / kSectorBytes; sector <= last; sector = (sector | 3U) + 1) {
      const std::uint32_t count = std::min(last, sector | 3U) - sector + 1;
      const std::uint32_t sectors = ((1U << count) - 1) << (sector % 4);
      port += count * port_cycles_per_sector;
      slices += std::max<double>(count, request.least_sectors) * cycles_per_sector;
      moved += count;
      const double time = std::max({port, slices, translated});
      done = std::max(done, request.is_write ? write_line(sector / 4, sectors, request.now, time)
                                             : read_line(sector / 4, sectors, request.now, time));
    }
    port = std::max(port, row_end);
  }
  if (!request.is_write) load_.read_sectors += moved;
  load_.busy += slices - start;
  free_at_ = backlog_end + (slices - start);
  if (request.is_write) writes_done_at_ = slices;
  request.port_time = port;
  request.done = std::max(done, port) + spec_.latency;
}

std::uint64_t L2Cache::dirty_bytes() const {
  std::uint64_t sectors = 0;
  for (const Set& set : sets_) {
    for (const Line& line : set.ways) sectors += sector_count(line.dirty);
  }
  return sectors * kSectorBytes;
}

}  // namespace attnsim::gpu
