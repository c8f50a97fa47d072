#include "models/gpu/sm/sm.h"

namespace attnsim::gpu {
namespace {

constexpr std::uint32_t kBanks = 32;
constexpr std::uint32_t kBankBytes = 4;

/// Threads that name the same word share it, so only different words of a bank conflict.
std::uint32_t passes_for(std::span<const std::uint32_t> addresses, std::uint32_t bytes_each) {
  std::vector<std::uint32_t> words;
  for (const std::uint32_t address : addresses) {
    for (std::uint32_t word = address / kBankBytes; word * kBankBytes < address + bytes_each; ++word)
      words.push_back(word);
  }
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  std::array<std::uint32_t, kBanks> queued{};
  for (const std::uint32_t word : words) ++queued[word % kBanks];
  return std::ranges::max(queued);
}

bool neighbours_share(std::span<const std::uint32_t> addresses) {
  for (std::size_t lane = 0; lane + 1 < addresses.size(); lane += 2) {
    if (addresses[lane] != addresses[lane + 1]) return false;
  }
  return true;
}

}  // namespace

double bank_wavefronts(std::span<const std::uint32_t> addresses, std::uint32_t bytes_each) {
  // A pass returns 128 bytes, so wide accesses are served half or a quarter of a warp at a time.
  // Two neighbours with one address count as one thread.
  const std::size_t served = (neighbours_share(addresses) ? 2 : 1) * kLineBytes / std::max(bytes_each, 1U);
  const std::size_t together = std::clamp<std::size_t>(served, 1, kWarpThreads);
  double passes = 0;
  for (std::size_t first = 0; first < addresses.size(); first += together)
    passes += passes_for(addresses.subspan(first, std::min(together, addresses.size() - first)), bytes_each);
  return addresses.empty() ? 0 : passes / std::ceil(static_cast<double>(addresses.size()) / kWarpThreads);
}

Sm::Sm(World& world, std::uint32_t index, MemoryPort& port)
    : world_(world),
      index_(index),
      port_(port),
      pipes_(world.queue, world.spec.sm.interference, world.spec.sm.wgmma_interference),
      l1_(world.spec.sm.l1_bytes / kSectorBytes) {}

double Sm::queue_wgmma(double cycles) {
  const double start = std::max(tensor_free_at_, static_cast<double>(world_.now()));
  tensor_free_at_ = start + cycles * slowdown_;
  if (world_.tracing()) {
    world_.queue.call(static_cast<Cycle>(start), [this, length = static_cast<std::int64_t>(cycles * slowdown_)] {
      world_.emit({.kind = trace::EventKind::kWork,
                   .actor = Names::tensor_core_id(index_),
                   .other = world_.names.label_of("wgmma"),
                   .amount = length});
    });
  }
  return tensor_free_at_;
}

double Sm::transfer(Path path, const Rows& rows, std::uint32_t sharers) {
  const SmSpec& spec = world_.spec.sm;
  const std::array rates = {spec.read_bytes_per_cycle, spec.tma_bytes_per_cycle, spec.write_bytes_per_cycle};
  double& free_at = path == Path::kWrite ? write_free_at_ : read_free_at_;
  MemoryRequest request = {.is_write = path == Path::kWrite,
                           .base = world_.memory.address_of(rows.first.buffer),
                           .rows = rows,
                           .now = world_.now(),
                           .port_time = free_at,
                           .port_cycles_per_byte = slowdown_ / rates.at(static_cast<std::size_t>(path)),
                           .port_cycles_per_row = path == Path::kTma ? spec.tma_row_cycles * slowdown_ : 0,
                           .least_sectors = path == Path::kTma ? spec.tma_request_bytes / kSectorBytes : 0,
                           .sharers = sharers};
  port_.transport(request);
  free_at = request.port_time;
  return request.done + static_cast<double>(world_.jitter.delay());
}

double Sm::load_cached(Global word) {
  const std::uint64_t sector = (world_.memory.address_of(word.buffer) + word.offset) / kSectorBytes;
  CachedSector& cached = l1_[sector % l1_.size()];
  if (cached.sector != sector) cached = {sector, transfer(Path::kRead, {word, 1, sizeof(std::int32_t)})};
  return std::max(cached.ready, static_cast<double>(world_.now()) + world_.spec.sm.l1_latency * slowdown_);
}

}  // namespace attnsim::gpu
