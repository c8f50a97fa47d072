// The choices that FlashAttention-3 makes on the host: tile, load path, packing, splits and scheduler.
#pragma once

#include <optional>

#include "kernels/gpu/fa3_paged/fa3_varlen.h"
#include "kernels/plan/settings.h"

namespace attnsim::fa3 {

inline constexpr std::uint32_t kRowsPerConsumer = 64;

enum class Scheduler : std::uint8_t { kSingleTile, kStaticPersistent, kDynamicPersistent };

struct Config {
  std::uint32_t block_m = 0;
  std::uint32_t block_n = 0;
  std::uint32_t stages = 2;
  std::uint32_t dim = 0;  ///< The head dims, padded to a compiled size.
  std::uint32_t v_dim = 0;
  bool tma = false;
  bool packed = false;
  bool masked = false;  ///< Compiled for a causal or a local mask.
  bool weights_in_registers = true;
  std::uint32_t splits = 1;  ///< With `varlen`, the most that a sequence may have.
  std::uint32_t append = 0;
  Scheduler scheduler = Scheduler::kSingleTile;
  std::optional<VarlenSchedule> varlen;  ///< If the kernel is the one that takes each sequence's lengths.

  /// FA3's own choice wherever a key is not given. Throws InputError or NotModelled.
  static Config choose(const gpu::Attention& shape, Settings& settings, std::uint32_t sms, std::uint32_t append);

  std::uint32_t consumers() const { return block_m / kRowsPerConsumer; }
  std::uint32_t splits_of(std::uint32_t sequence) const { return varlen ? varlen->splits_of(sequence) : splits; }
  std::uint32_t most_splits() const { return varlen ? std::ranges::max(varlen->splits()) : splits; }
  std::string describe() const;
};

/// The keys that `choose` reads.
std::vector<Key> config_keys();

}  // namespace attnsim::fa3
