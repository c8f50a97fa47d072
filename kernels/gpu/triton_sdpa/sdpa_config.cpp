#include "kernels/gpu/triton_sdpa/sdpa_config.h"

#include <fmt/core.h>

#include <bit>

#include "base/arithmetic.h"
#include "base/error.h"

namespace attnsim::triton {
namespace {

constexpr auto kConfigs = std::to_array<Config>({{64, 64, 4, 2},
                                                 {64, 128, 4, 3},
                                                 {64, 128, 8, 2},
                                                 {64, 256, 8, 3},
                                                 {64, 32, 4, 2},
                                                 {32, 64, 4, 2},
                                                 {32, 128, 4, 2},
                                                 {32, 256, 4, 2},
                                                 {32, 32, 4, 2}});

Config with_given(Config config, Settings& settings) {
  return {settings.integer_or("block_m", config.block_m), settings.integer_or("block_n", config.block_n),
          settings.integer_or("warps", config.warps), settings.integer_or("stages", config.stages)};
}

}  // namespace

std::string Config::keys() const {
  return fmt::format("block_m={} block_n={} warps={} stages={}", block_m, block_n, warps, stages);
}

std::vector<Key> config_keys() {
  using namespace keys;
  return {tuning("block_m", integer(16, 256), "", "Query rows in a tile, a power of two; autotuned by default"),
          tuning("block_n", integer(16, 512), "", "Keys in a block, a power of two; autotuned by default"),
          tuning("warps", integer(1, 32), "", "Warps in a CTA, of which 4 and 8 are modelled; autotuned by default"),
          tuning("stages", integer(1, 16), "", "Depth of the pipeline of loads; autotuned by default")};
}

std::vector<Config> configs_for(const Workload& work, Settings& settings) {
  if (!std::has_single_bit(work.head_dim)) return {with_given({32, work.head_dim > 128 ? 64U : 128U, 4, 2}, settings)};
  constexpr std::uint64_t kEnoughCtas = 4 * 84;
  const bool is_small = ceil_div<std::uint64_t>(work.longest_q(), 64) * work.batch * work.heads < kEnoughCtas;
  const std::uint32_t block_m = settings.integer_or("block_m", is_small ? 32 : 64);
  std::vector<Config> matching;
  for (const Config& config : kConfigs) {
    if (config.block_m == block_m && with_given(config, settings).keys() == config.keys()) matching.push_back(config);
  }
  if (!matching.empty()) return matching;
  const bool needs_wgmma = settings.integer_or("warps", 4) > 4;
  return {with_given({needs_wgmma ? 64 : block_m, 128, 4, 2}, settings)};
}

Compiled Compiled::from(Config config, const Workload& work, bool has_mask) {
  if (!std::has_single_bit(config.block_m) || !std::has_single_bit(config.block_n) ||
      !std::has_single_bit(config.warps))
    throw InputError("Triton needs block_m, block_n and warps to be powers of two");
  const Compiled compiled = {config, std::max(std::bit_ceil(work.head_dim), 16U), !std::has_single_bit(work.head_dim),
                             has_mask, has_mask && work.longest_kv() % 16 != 0};
  if (!compiled.padded && work.head_dim < 16) throw InputError("Triton's products need a head_dim of at least 16");
  if (compiled.padded && work.head_dim > 256)
    throw InputError("the kernel for head sizes that are no power of two covers at most 256 columns");
  if (work.head_dim % 2 != 0)
    throw NotModelled("triton_sdpa does not model an odd head_dim, whose loads are not cp.async");
  if (config.stages < 2) throw NotModelled("triton_sdpa does not model stages=1, whose loads are not cp.async");
  if ((config.warps != 4 && (config.warps != 8 || !compiled.uses_wgmma())) || compiled.group_columns() < 16)
    throw NotModelled("triton_sdpa models 4 warps, or 8 with a block_m of 64 or more and a head_dim of 32 or more");
  return compiled;
}

/// The constants are fitted to the registers and spills that the compiler reports for triton_sdpa and for
/// triton_unaligned_mask.
std::uint32_t Compiled::registers_wanted() const {
  const std::uint32_t scores = group_rows() * block_n / 128;
  const std::uint32_t output = group_rows() * group_columns() / 128;
  // A spread row has its own maximum, sum and pointer in every thread.
  const std::uint32_t for_rows = uses_wgmma() ? 85 + 3 * spread_rows() : std::min(6 * spread_rows(), 120U);
  const std::uint32_t for_mask = spread_rows() != 0 ? for_rows : std::min(mask_loads(), 32U);
  // Each copy has a 64-bit pointer. wgmma takes the weights from registers, as bf16; mma.sync takes every operand.
  if (uses_wgmma()) return 24 + output + scores * 3 / 2 + 2 * copies() + for_mask;
  return 46 + output + scores + copies() * 9 / 4 + (has_mask ? 18 : 0) + for_mask;
}

}  // namespace attnsim::triton
