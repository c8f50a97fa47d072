// The choices that FlashAttention-3 makes on the host: tile, load path, packing, splits and scheduler.
#pragma once

#include <optional>

#include "kernels/gpu/fa3_paged/fa3_varlen.h"
#include "kernels/plan/settings.h"

namespace attnsim::fa3 {

inline constexpr std::uint32_t kRowsPerConsumer = 64;
/// Of the output, that one consumer's registers hold.
inline constexpr std::uint32_t kMostConsumerColumns = 256;

enum class Scheduler : std::uint8_t { kSingleTile, kStaticPersistent, kDynamicPersistent };

struct Config {
  std::uint32_t block_m = 0;
  std::uint32_t block_n = 0;
  std::uint32_t stages = 2;
  std::uint32_t dim = 0;  ///< The head dims, padded to a compiled size. With `v_is_k`, of the keys' other columns.
  std::uint32_t v_dim = 0;
  bool fp8 = false;
  bool overlaps = true;  ///< A consumer's softmax runs beside its own P V of the block before.
  bool tma = false;
  bool packed = false;
  bool masked = false;  ///< Compiled for a causal or a local mask.
  bool weights_in_registers = true;
  std::uint32_t splits = 1;  ///< With `varlen`, the most that a sequence may have.
  std::uint32_t append = 0;
  Scheduler scheduler = Scheduler::kSingleTile;
  std::optional<VarlenSchedule> varlen;  ///< If the kernel is the one that takes each sequence's lengths.

  /// FA3's own choice wherever a key is not given. It also takes head sizes for which FA3 has no kernel, up to 512.
  /// Throws InputError or NotModelled.
  static Config choose(const gpu::Attention& shape, Settings& settings, std::uint32_t sms, std::uint32_t append);

  std::uint32_t row_groups() const { return block_m / kRowsPerConsumer; }
  /// Whether two consumers share the tile's 64 rows, each with a half of the output's columns.
  bool column_halves() const { return v_dim > kMostConsumerColumns; }
  std::uint32_t consumers() const { return column_halves() ? 2 : row_groups(); }
  std::uint32_t consumer_columns() const { return column_halves() ? v_dim / 2 : v_dim; }
  bool stores_weights() const { return !weights_in_registers || column_halves(); }
  std::uint32_t splits_of(std::uint32_t sequence) const { return varlen ? varlen->splits_of(sequence) : splits; }
  std::uint32_t most_splits() const { return varlen ? std::ranges::max(varlen->splits()) : splits; }
  std::string describe() const;
};

/// Throws unless FA3 has a kernel for these head sizes. With `v_is_k`, any will do.
void require_own_sizes(const gpu::Attention& shape);

/// The keys that `choose` reads.
std::vector<Key> config_keys();

}  // namespace attnsim::fa3
