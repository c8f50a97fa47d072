#include "kernels/gpu/gemm/gemm_tiling.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"
#include "base/error.h"

namespace attnsim::gemm {
namespace {

/// CUTLASS gives no CTA fewer k tiles of a split tile than this.
constexpr std::uint32_t kLeastSteps = 8;
constexpr std::uint32_t kMostSumsInThread = 192;

std::uint32_t or_own(std::uint32_t given, std::uint32_t own) { return given != 0 ? given : own; }

std::uint32_t consumers_for(const Tiling& tiling, const WeightFormat& format) {
  if (format.converted()) return format.layout.cooperative ? 2 : 1;
  return (tiling.tokens_are_rows() ? tiling.tile_m : tiling.tile_n) % (2 * kStepRows) == 0 ? 2 : 1;
}

/// Why the tile cannot run; empty if it can.
std::string_view against_tile(const Tiling& tiling, const WeightFormat& format) {
  if (format.converted() && tiling.tile_n % kBlockN != 0) return "block_n must be a multiple of 128";
  if (tiling.tile_m % 8 != 0 || tiling.tile_n % 8 != 0) return "block_m and block_n must be multiples of 8";
  if (tiling.tokens_are_rows() && tiling.tile_m % kStepRows != 0) return "block_m or block_n must be a multiple of 64";
  const bool fits =
      tiling.tile_m * tiling.tile_n <= kMostSumsInThread * gpu::kGroupThreads * consumers_for(tiling, format);
  return fits ? "" : "its sums do not fit in the registers";
}

/// As {tile_m, tile_n}. The rules, and their 4069, are those of vLLM's machete/generate.py. They widen the tile
/// once there are enough tiles to fill the SMs, so a group of products counts all its columns.
std::pair<std::uint32_t, std::uint32_t> machete_tile(const Shape& shape) {
  const std::uint32_t columns = shape.n > 2 * kBlockN ? shape.n * shape.problems() : shape.n;
  const auto [m, n, k] = std::array{shape.m, columns, shape.k};
  const std::uint32_t longer = std::max(n, k);
  if (m > 256) return {k <= 16384 && n <= 4096 ? 128 : 256, 128};
  if (m > 128) return {std::clamp(std::bit_ceil(longer) / 64, 64U, 256U), 128};
  if (m > 64 && k <= 4069 && n <= 8192) return {n <= 4069 ? 32 : 64, 128};
  if (m > 64) return {128, k >= 8192 && n >= 12288 ? 256 : 128};
  if (m > 32 && longer <= 6144) return {16, 128};
  if (m > 32) return {64, k >= 16384 && n >= 12288 ? 256 : 128};
  if (m > 16) return {32, k <= 12288 && n <= 8192 ? 128 : 256};
  return {16, n >= 26624 ? 256 : 128};
}

/// Ranks tilings of bf16 or e4m3, whose steps have the same bytes and time, by their waves.
/// It only chooses: the run's cycles come from executing the choice.
double rough_cost(const Tiling& tiling, const gpu::ChipSpec& chip) {
  constexpr double kBytesPerCycle = 64;
  constexpr double kSecondLaunchCycles = 4000;
  const double sums = tiling.tile_m * tiling.tile_n;
  const double step = std::max(2 * sums * kTileK / chip.sm.wgmma_flops_per_cycle,
                               2.0 * (tiling.tile_m + tiling.tile_n) * kTileK / kBytesPerCycle);
  const double stores = sums * (tiling.splits > 1 ? 4 : 2) / chip.sm.write_bytes_per_cycle;
  const auto waves = static_cast<double>(ceil_div(tiling.cluster_tiles() * tiling.splits, chip.sms));
  return waves * (ceil_div(tiling.steps(), tiling.splits) * step + stores) +
         (tiling.splits > 1 ? kSecondLaunchCycles : 0);
}

/// Fills in those of the tile's sides and the splits that are 0.
Tiling cheapest(const Tiling& given, const gpu::ChipSpec& chip) {
  Tiling best;
  double least = INFINITY;
  for (std::uint32_t tile_m = 8; tile_m <= 256; tile_m *= 2) {
    for (std::uint32_t tile_n = 256; tile_n >= kStepRows; tile_n -= 16) {
      Tiling trial = given;
      trial.tile_m = or_own(given.tile_m, tile_m);
      trial.tile_n = or_own(given.tile_n, tile_n);
      const std::uint64_t spare =
          std::min<std::uint64_t>(chip.sms / trial.cluster_tiles(), trial.steps() / kLeastSteps);
      for (const std::uint32_t splits : {std::uint64_t{1}, std::max<std::uint64_t>(spare, 1)}) {
        trial.splits = or_own(given.splits, splits);
        const double cost = against_tile(trial, {}).empty() ? rough_cost(trial, chip) : INFINITY;
        if (cost < least || best.tile_m == 0) best = trial;
        least = std::min(least, cost);
      }
    }
  }
  return best;
}

/// As CUTLASS's stream-K scheduler decides: a last wave that is under half full is shared out, with the wave before.
void chain_tail(Tiling& tiling, Scheduler scheduler) {
  const std::uint32_t wave = tiling.ctas / tiling.cluster();
  const std::uint64_t tiles = tiling.cluster_tiles();
  const std::uint32_t tail = tiles % wave;
  if (scheduler == Scheduler::kWholeTiles || tail == 0 || tiling.steps() <= kLeastSteps) return;
  if (scheduler != Scheduler::kStreamK && 2 * tail >= wave) return;
  tiling.chained_tiles = tiles > wave ? wave + tail : tail;
  tiling.chain_units = std::min(wave, tiling.chained_tiles * tiling.steps() / kLeastSteps);
}

std::uint32_t stages_that_fit(const Tiling& tiling, const WeightFormat& format, const gpu::ChipSpec& chip) {
  constexpr std::uint32_t kMostStaged = 16384;
  constexpr std::uint32_t kBarrierBytes = 1024;
  const std::uint32_t scale_rows = format.converted() ? (1 + format.zero_points) * format.groups_in_stage() : 0;
  const std::uint32_t stage = format.bytes_of(tiling.tile_n * tiling.tile_k) + 2 * tiling.tile_m * kTileK +
                              scale_rows * format.scale_bytes() * tiling.tile_n;
  const std::uint32_t epilogue = std::min(2 * tiling.tile_m * tiling.tile_n, kMostStaged) + kBarrierBytes;
  const std::uint32_t room = chip.shared_bytes_per_cta - std::min(chip.shared_bytes_per_cta, epilogue);
  return std::clamp(room / stage, 2U, format.converted() ? 64U : 16U);
}

void choose_tile(Tiling& tiling, const WeightFormat& format, const TilingChoices& choices, const gpu::ChipSpec& chip) {
  if (format.converted()) {
    if (choices.splits != 0)
      throw InputError("splits", "splits is for bf16 and e4m3 weights; the others take scheduler=stream_k");
    const auto [own_m, own_n] = machete_tile(tiling.shape);
    const std::uint32_t most_sums = 128 * gpu::kGroupThreads * consumers_for(tiling, format);
    if (tiling.tile_n == 0) tiling.tile_n = own_n;
    if (tiling.tile_m == 0) tiling.tile_m = std::min(own_m, std::bit_floor(most_sums / tiling.tile_n));
  } else {
    const bool is_scheduled = choices.scheduler != Scheduler::kOwnChoice;
    tiling.splits = or_own(choices.splits, is_scheduled || !tiling.shape.may_split ? 1 : 0);
    if (tiling.splits > tiling.steps()) {
      throw InputError("splits", fmt::format("splits ({}) is more than the {} steps of {} in k", tiling.splits,
                                             tiling.steps(), tiling.tile_k));
    }
    if (tiling.splits > 1 && is_scheduled) throw InputError("give either splits or scheduler, not both");
    if (tiling.splits > 1 && !tiling.shape.may_split)
      throw InputError("splits", "splits is for one matrix of weights; several take scheduler=stream_k");
    tiling = cheapest(tiling, chip);
  }
  if (const std::string_view why = against_tile(tiling, format); !why.empty())
    throw InputError(fmt::format("a tile of {} x {} cannot run: {}", tiling.tile_m, tiling.tile_n, why));
}

}  // namespace

std::vector<Key> tiling_keys() {
  using namespace keys;
  return {
      tuning("block_m", integer(8, 256), "", "Rows of the activations in a tile; the kernel's choice by default"),
      tuning("block_n", integer(8, 512), "", "Columns of the weights in a tile; the kernel's choice by default"),
      tuning("stages", integer(2, 64), "",
             "Steps of k in shared memory; as many as fit, and at most 16 for bf16 and e4m3"),
      tuning("cluster", integer(1, 2), "",
             "2 lets neighbouring tiles share their loads by multicast, the default for tiles of more than 16 rows"),
      tuning("splits", integer(1, 256), "",
             "bf16 and e4m3 weights: parts that k is cut into, which a second launch adds up"),
      tuning("scheduler", one_of({"whole_tiles", "stream_k"}), "",
             "stream_k shares the k of the last waves out evenly")};
}

TilingChoices TilingChoices::from(Settings& settings) {
  return {.block_m = settings.integer_or("block_m", 0),
          .block_n = settings.integer_or("block_n", 0),
          .stages = settings.integer_or("stages", 0),
          .cluster = settings.integer_or("cluster", 0),
          .splits = settings.integer_or("splits", 0),
          .scheduler = settings.has("scheduler") ? settings.choice_as<Scheduler>("scheduler") : Scheduler::kOwnChoice};
}

Tiling Tiling::choose(const Shape& shape, const WeightFormat& format, const TilingChoices& choices,
                      const gpu::ChipSpec& chip) {
  constexpr std::uint64_t kMostTiles = 1U << 24;
  Tiling tiling = {.shape = shape, .tile_m = choices.block_m, .tile_n = choices.block_n, .tile_k = format.tile_k()};
  choose_tile(tiling, format, choices, chip);
  if (tiling.cluster_tiles() * tiling.splits > kMostTiles) throw InputError("the product has more than 2^24 tiles");
  tiling.consumers = consumers_for(tiling, format);
  tiling.stages = or_own(choices.stages, stages_that_fit(tiling, format, chip));
  if (or_own(choices.cluster, tiling.tile_m > 16 ? 2 : 1) == 2 && chip.sms >= 4 && !shape.is_grouped()) {
    tiling.cluster_n = ceil_div(shape.n, tiling.tile_n) % 2 == 0 ? 2 : 1;
    tiling.cluster_m = ceil_div(shape.m, tiling.tile_m) % 2 == 0 && !format.converted() ? 2 : 1;
  }
  tiling.ctas = chip.sms / tiling.cluster() * tiling.cluster();
  if (choices.scheduler != Scheduler::kOwnChoice || format.converted()) chain_tail(tiling, choices.scheduler);
  const std::uint64_t units = (tiling.cluster_tiles() - tiling.chained_tiles) * tiling.splits + tiling.chain_units;
  tiling.ctas = std::min<std::uint64_t>(tiling.ctas, units * tiling.cluster());
  return tiling;
}

std::uint32_t Tiling::steps() const { return ceil_div(shape.k, tile_k); }

std::uint64_t Tiling::cluster_tiles() const {
  std::uint64_t down = 0;
  for (std::uint32_t problem = 0; problem < shape.problems(); ++problem)
    down += ceil_div(shape.rows_of(problem), tile_m * cluster_m);
  return down * ceil_div(shape.n, tile_n * cluster_n);
}

std::vector<Piece> Tiling::pieces(std::uint32_t cta) const {
  const std::uint32_t unit = cta / cluster();
  const std::uint32_t rank = cta % cluster();
  const auto tiles_down = [&](std::uint32_t problem) { return ceil_div(shape.rows_of(problem), tile_m * cluster_m); };
  std::vector<std::uint32_t> first_tiles = {0};
  for (std::uint32_t problem = 0; problem < shape.problems(); ++problem)
    first_tiles.push_back(first_tiles.back() + tiles_down(problem) * ceil_div(shape.n, tile_n * cluster_n));
  std::vector<Piece> all;
  const auto add = [&](std::uint32_t tile, std::uint32_t first, std::uint32_t end, std::uint32_t slot) {
    const std::uint32_t problem = std::ranges::upper_bound(first_tiles, tile) - first_tiles.begin() - 1;
    const std::uint32_t within = tile - first_tiles[problem];
    const std::uint32_t down = tiles_down(problem);
    all.push_back({problem, (within % down * cluster_m + rank % cluster_m) * tile_m,
                   (within / down * cluster_n + rank / cluster_m) * tile_n, first, end, slot});
  };

  // A boundary near a tile's edge moves to it.
  const auto boundary = [&](std::uint64_t index) -> std::uint32_t {
    const std::uint32_t even = index * chained_tiles * steps() / chain_units;
    const std::uint32_t within = even % steps();
    if (within < kLeastSteps) return even - within;
    return steps() - within < kLeastSteps ? even - within + steps() : even;
  };
  // Last tile first: its start is what the next unit waits for.
  for (std::uint32_t end = unit < chain_units ? boundary(unit + 1) : 0; end > 0 && end > boundary(unit);) {
    const std::uint32_t tile = (end - 1) / steps();
    const std::uint32_t first = std::max(boundary(unit), tile * steps());
    add(tile, first - tile * steps(), end - tile * steps(), tile * cluster() + rank);
    end = first;
  }

  const std::uint64_t whole = cluster_tiles() - chained_tiles;
  for (std::uint64_t index = unit; index < whole * splits; index += ctas / cluster()) {
    const std::uint32_t split = index / whole;
    add(chained_tiles + index % whole, split * steps() / splits, (split + 1) * steps() / splits, split);
  }
  return all;
}

std::string Tiling::describe() const {
  std::string work = "whole tiles";
  if (splits > 1) work = fmt::format("{} splits of k", splits);
  if (chained_tiles != 0)
    work = fmt::format("stream-K for {} tiles on {} CTAs", chained_tiles * cluster(), chain_units * cluster());
  return fmt::format("tiles of {} x {}, {} stages, clusters of {}; {}", tile_m, tile_n, stages, cluster(), work);
}

}  // namespace attnsim::gemm
