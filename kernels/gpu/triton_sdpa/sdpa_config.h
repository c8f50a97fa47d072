// The configurations of ExecuTorch's Triton attention, and what Triton's compiler makes of a tile shape.
#pragma once

#include "kernels/workloads/attention/workload.h"

namespace attnsim::triton {

struct Config {
  std::uint32_t block_m = 32;
  std::uint32_t block_n = 128;
  std::uint32_t warps = 4;
  std::uint32_t stages = 2;

  std::string keys() const;
};

std::vector<Key> config_keys();
/// Those that the launcher would try for the shape, narrowed by the keys that are given. Throws InputError.
std::vector<Config> configs_for(const Workload& work, Settings& settings);

/// A configuration as compiled. The estimates follow the code that Triton 3.6 generates for Hopper.
struct Compiled : Config {
  std::uint32_t dim = 0;  ///< Padded to a power of two.
  bool padded = false;    ///< The kernel for other head sizes.
  bool has_mask = false;
  /// Rows of the mask that are not aligned are loaded byte by byte where they are used.
  bool unaligned_mask = false;

  /// Throws InputError or NotModelled.
  static Compiled from(Config config, const Workload& work, bool has_mask);

  bool uses_wgmma() const { return block_m >= 64; }
  std::uint32_t groups() const { return warps / 4; }
  /// With fewer than 64 rows for each warp group, all compute the same scores and share the output's columns.
  bool shares_columns() const { return groups() > 1 && block_m < 64 * groups(); }
  std::uint32_t group_rows() const { return shares_columns() ? block_m : block_m / groups(); }
  std::uint32_t group_columns() const { return shares_columns() ? dim / groups() : dim; }
  /// wgmma reads a block from shared memory while later ones load; mma.sync has taken it into registers by then.
  std::uint32_t block_buffers() const { return uses_wgmma() ? stages : lookahead(); }
  std::uint32_t lookahead() const { return stages - 1; }
  /// For each thread and key block.
  std::uint32_t copies() const { return 2 * block_n * dim * 2 / 16 / (32 * warps); }
  /// For each thread and key block, of an unaligned mask.
  std::uint32_t mask_loads() const { return unaligned_mask ? block_m * block_n / (32 * warps) : 0; }
  /// Unless a block has the output's shape, the softmax takes the layout of those loads instead of the tensor cores'.
  /// A warp then lies along a row, and each thread has a part in this many rows. Otherwise 0.
  std::uint32_t spread_rows() const {
    return unaligned_mask && block_n != dim ? block_m * std::min(block_n, 32 * warps) / (32 * warps) : 0;
  }
  std::uint32_t registers_wanted() const;
  std::uint32_t registers() const { return std::min(registers_wanted(), 255U); }
  std::uint32_t spilled_registers() const { return registers_wanted() - registers(); }
};

}  // namespace attnsim::triton
