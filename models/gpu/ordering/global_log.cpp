#include "models/gpu/ordering/global_log.h"

#include <algorithm>
#include <bit>

namespace attnsim::gpu {
namespace {

bool changes_memory(GlobalUse use) { return use == GlobalUse::kAtomic || use == GlobalUse::kWrite; }
bool is_atomic(GlobalUse use) { return use == GlobalUse::kAtomic || use == GlobalUse::kPoll; }
bool uses_clash(GlobalUse a, GlobalUse b) {
  return (changes_memory(a) || changes_memory(b)) && !(is_atomic(a) && is_atomic(b));
}

}  // namespace

std::optional<GlobalConflict> GlobalLog::record(const Rows& rows, const GlobalAccess& access, const Knowledge& known) {
  if (rows.count == 0 || rows.bytes == 0) return std::nullopt;
  if (changes_memory(access.use)) {
    changing_launches_ = std::max(changing_launches_, access.cta.launch + 1);
    for (; !listed_reads_.empty(); listed_reads_.pop_front()) enter(listed_reads_.front(), nullptr);
  }
  const auto number = static_cast<std::uint32_t>(accesses_.size());
  accesses_.push_back(access);
  std::optional<GlobalConflict> conflict;
  for (std::uint32_t row = 0; row < rows.count;) {
    const std::uint32_t count = rows.evenly_spaced_from(row);
    const std::int64_t first = rows.offset_of(row);
    const Run run = {first, count > 1 ? rows.offset_of(row + 1) - first : 0, count, rows.bytes, number};
    row += count;
    if (known.launches() >= changing_launches_) {
      listed_reads_.push_back(run);
    } else if (const auto found = enter(run, conflict ? nullptr : &known)) {
      conflict = found;
    }
  }
  return conflict;
}

void GlobalLog::Page::make_edges(std::uint64_t begin, std::uint64_t end) {
  const auto shift = std::min<std::uint32_t>(std::countr_zero(begin | end), kPageShift);
  if (shift >= cell_shift) return;
  std::vector<std::uint32_t> finer(std::size_t{1} << (kPageShift - shift));
  for (std::size_t i = 0; i < finer.size(); ++i) finer[i] = cells[i >> (cell_shift - shift)];
  cells = std::move(finer);
  cell_shift = shift;
}

std::optional<GlobalConflict> GlobalLog::enter(Run run, const Knowledge* known) {
  constexpr std::uint64_t kPageBytes = std::uint64_t{1} << kPageShift;
  const GlobalUse use = accesses_[run.access].use;
  std::optional<GlobalConflict> conflict;
  // Neighbours mostly have one history, which is then checked and extended once.
  std::optional<std::uint32_t> extended;
  const auto extend = [&](std::uint32_t& cell, std::uint64_t offset) {
    if (cell != extended) {
      const GlobalAccess* earlier = known != nullptr && !conflict ? unordered_in(cell, use, *known) : nullptr;
      if (earlier != nullptr) conflict = {*earlier, static_cast<std::int64_t>(offset)};
      links_.push_back({run.access, latest_of_each_use(use == GlobalUse::kWrite ? 0 : cell)});
      extended = cell;
    }
    cell = links_.size();
  };
  for (std::uint32_t row = 0; row < run.count; ++row) {
    std::uint64_t offset = run.first + row * run.stride;
    for (const std::uint64_t row_end = offset + run.bytes; offset < row_end;) {
      Page& page = pages_[offset / kPageBytes];
      const std::uint64_t end = std::min(row_end, (offset / kPageBytes + 1) * kPageBytes);
      page.make_edges(offset, end);
      for (; offset < end; offset += std::uint64_t{1} << page.cell_shift)
        extend(page.cells[offset % kPageBytes >> page.cell_shift], offset);
    }
  }
  return conflict;
}

std::array<std::uint32_t, GlobalLog::kUses> GlobalLog::latest_of_each_use(std::uint32_t link) const {
  if (link == 0) return {};
  std::array<std::uint32_t, kUses> latest = links_[link - 1].before;
  latest[static_cast<std::size_t>(accesses_[links_[link - 1].access].use)] = link;
  return latest;
}

const GlobalAccess* GlobalLog::unordered_in(std::uint32_t link, GlobalUse use, const Knowledge& known) const {
  const std::array<std::uint32_t, kUses> latest = latest_of_each_use(link);
  for (std::size_t other = 0; other < kUses; ++other) {
    if (!uses_clash(use, static_cast<GlobalUse>(other))) continue;
    for (link = latest[other]; link != 0; link = links_[link - 1].before[other]) {
      const GlobalAccess& earlier = accesses_[links_[link - 1].access];
      if (!known.covers(earlier.cta, earlier.over)) return &earlier;
    }
  }
  return nullptr;
}

}  // namespace attnsim::gpu
