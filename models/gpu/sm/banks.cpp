#include "models/gpu/sm/banks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "models/gpu/spec.h"
#include "models/gpu/tile/api/types.h"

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

}  // namespace attnsim::gpu
