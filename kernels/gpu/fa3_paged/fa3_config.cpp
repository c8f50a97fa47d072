// The rules are those of Dao-AILab/flash-attention's hopper/ at 0251105a (tile_size.h, heuristics.h, flash_api.cpp).
#include "kernels/gpu/fa3_paged/fa3_config.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"
#include "base/error.h"

namespace attnsim::fa3 {
namespace {

constexpr std::uint32_t kMostSplits = 128;
constexpr std::array<std::string_view, 3> kSchedulerNames = {"single_tile", "static_persistent", "dynamic_persistent"};

constexpr std::uint32_t kMostLatentDim = 576;
constexpr std::uint32_t kMostDim = 512;

std::uint32_t compiled_dim(std::uint32_t dim) {
  for (const std::uint32_t size : {64, 96, 128, 192, 256}) {
    if (dim <= size) return size;
  }
  return kMostDim;
}

void check_sizes(const gpu::Attention& shape) {
  const std::uint32_t unit = 16 / bytes_of(shape.element);
  for (const auto& [key, dim] : {std::pair("head_dim", shape.head_dim), std::pair("v_head_dim", shape.v_head_dim)}) {
    if (dim % unit != 0)
      throw InputError(key, fmt::format("FA3 needs a {} that is a multiple of {}, not {}", key, unit, dim));
  }
  if (shape.head_dim > (shape.v_is_k ? kMostLatentDim : kMostDim) || shape.v_head_dim > kMostDim) {
    throw NotModelled(
        fmt::format("heads of {} by {} are not modelled on a GPU: the most is {} by {}, or with v_is_k {} by {}",
                    shape.head_dim, shape.v_head_dim, kMostDim, kMostDim, kMostLatentDim, kMostDim));
  }
}

void choose_dims(Config& config, const gpu::Attention& shape) {
  config.dim = compiled_dim(shape.head_dim);
  if (shape.v_is_k) config.dim = round_up(std::max(shape.head_dim - shape.v_head_dim, 1U), 64);
  config.v_dim = compiled_dim(shape.v_head_dim);
  // Beside keys of 64, FA3 has values of 64, 256 and 512.
  if (config.dim == 64 && config.v_dim > 64) config.v_dim = std::max(config.v_dim, 256U);
}

bool varies(const std::vector<std::uint32_t>& lengths) {
  return std::ranges::min(lengths) != std::ranges::max(lengths);
}

Scheduler given_scheduler(Settings& settings) { return settings.choice_as<Scheduler>("scheduler"); }

/// FA3 takes the varlen kernel whenever it is given lengths or padding by sequence, as appending needs too.
bool is_varlen(const gpu::Attention& shape, Settings& settings, std::uint32_t append) {
  const bool is_dynamic = !settings.has("scheduler") || given_scheduler(settings) == Scheduler::kDynamicPersistent;
  if (!settings.has("varlen"))
    return is_dynamic && (varies(shape.q_len) || varies(shape.kv_len) || shape.left_pad != 0 || append != 0);
  if (settings.flag("varlen") && !is_dynamic)
    throw InputError("varlen", "varlen=true needs scheduler=dynamic_persistent");
  return settings.flag("varlen");
}

/// As {block_m, block_n}.
using TileSides = std::pair<std::uint32_t, std::uint32_t>;

TileSides own_fp8_tile(std::uint32_t dim, const gpu::Attention& shape, bool tma) {
  const bool is_capped = shape.soft_cap != 0;
  if (dim <= 96) return {192, dim <= 64 ? 160 : 128};
  if (dim <= 128 && !tma) return {128, 160};
  if (dim <= 128) return {128, is_capped && shape.is_local() ? 192 : 224};
  if (dim <= 192) return {128, (!tma || is_capped) && shape.is_local() ? 128 : 160};
  return {128, shape.is_local() ? 64 : 128};
}

TileSides own_tile(const Config& config, const gpu::Attention& shape, bool tma) {
  const bool local = shape.is_local();
  const bool narrow = local || !tma;
  const std::uint32_t dim = std::max(config.dim, config.v_dim);
  // FA3 has no such kernels. This tile is the largest that shared memory holds for all of them.
  if (config.dim > 64 && (shape.v_is_k || dim > 256)) return {64, 32};
  if (config.column_halves()) return {64, 64};
  if (config.v_dim > 192 && config.dim <= 64) return {128, 96};
  if (config.fp8) return own_fp8_tile(dim, shape, tma);
  if (dim <= 64) return {192, config.masked || !tma ? 128 : 192};
  if (dim <= 96) return {192, narrow ? 128 : 144};
  if (dim <= 128) return {128, config.masked || !tma ? 128 : 176};
  if (dim <= 192 && narrow) return {128, 96};
  if (dim <= 192) return {128, config.v_dim <= 128 ? 128 : 112};
  return {128, local ? 64 : 80};
}

/// Why TMA cannot load these blocks; empty if it can.
std::string against_tma(const gpu::Attention& shape, const Config& config, std::uint32_t block_n) {
  if (!shape.paged) return "";
  if (shape.page_size % block_n != 0)
    return fmt::format("page_size ({}) is not a multiple of block_n ({})", shape.page_size, block_n);
  return shape.left_pad != 0 || config.append != 0 ? "pages cannot have left_pad or append" : "";
}

void choose_tile(Config& config, const gpu::Attention& shape, Settings& settings) {
  const auto tile = [&](bool tma) {
    const auto own = own_tile(config, shape, tma);
    config.block_m = settings.integer_or("block_m", own.first);
    config.block_n = settings.integer_or("block_n", own.second);
  };
  tile(true);
  const std::string obstacle = against_tma(shape, config, config.block_n);
  // For a few rows FA3 takes cp.async to be the faster.
  config.tma = !shape.paged || (obstacle.empty() && shape.longest_q * shape.group() > config.block_m);
  if (settings.has("load_path")) config.tma = settings.choice("load_path") == "tma";
  if (config.tma && !obstacle.empty()) throw InputError("load_path", "load_path=tma cannot run: " + obstacle);
  tile(config.tma);
  if (config.block_m % kRowsPerConsumer != 0) throw InputError("block_m", "block_m must be 64, 128 or 192");
  if (config.column_halves() && config.block_m != kRowsPerConsumer)
    throw InputError("block_m", "block_m must be 64 for a v_head_dim above 256");
  if (const std::uint32_t unit = config.fp8 ? 32 : 16; config.block_n % unit != 0)
    throw InputError("block_n", fmt::format("block_n must be a multiple of {}", unit));
  if (config.fp8 && config.stages < 2) throw InputError("stages", "an fp8 cache needs at least 2 stages");
  config.overlaps = !shape.v_is_k && !config.column_halves() && !(config.fp8 && config.dim > 192 && !config.tma);
}

/// A consumer holds the scores, the output and, if they fit, the weights.
void check_registers(Config& config) {
  constexpr std::uint32_t kOtherRegisters = 24;
  const std::uint32_t available = std::array{256U, 240U, 160U}.at(config.consumers() - 1);
  const std::uint32_t needed = config.block_n / 2 + config.consumer_columns() / 2 + kOtherRegisters;
  config.weights_in_registers = needed + config.block_n / (config.fp8 ? 8 : 4) <= available;
  if (needed > available) {
    throw InputError(fmt::format("a tile of {} x {} needs about {} registers a thread, and {} consumers may have {}",
                                 config.block_m, config.block_n, needed, config.consumers(), available));
  }
}

/// The fewest that fill the SMs nearly as well as any number does, for so many sequences like the longest.
std::uint32_t own_splits(const Config& config, const gpu::Attention& shape, std::uint32_t sequences,
                         std::uint32_t sms) {
  constexpr double kFull = 0.8;
  constexpr double kNearlyBest = 0.85;
  constexpr std::uint64_t kL2Bytes = 50 << 20;
  const std::uint32_t longest = std::ranges::max(shape.kv_len);
  const std::uint32_t reach = std::max(shape.window, shape.chunk);
  const std::uint32_t keys = shape.is_local() ? std::min(longest, reach + config.block_m) : longest;
  const std::uint32_t n_blocks = ceil_div(keys, config.block_n);
  const auto m_blocks = ceil_div<std::uint64_t>(std::uint64_t{shape.longest_q} * shape.group(), config.block_m);
  const auto tiles = static_cast<double>(m_blocks * sequences * shape.kv_heads);
  if (tiles >= kFull * sms) {
    const std::uint64_t head_bytes = std::uint64_t{longest} * shape.token_bytes();
    const bool thrashes = head_bytes > kL2Bytes && m_blocks >= 2 * sms && !config.masked;
    return thrashes ? std::min<std::uint64_t>(ceil_div(head_bytes, kL2Bytes), kMostSplits) : 1;
  }
  if (n_blocks <= 4) return 1;
  const auto efficiency = [&](std::uint32_t splits) { return tiles * splits / sms / std::ceil(tiles * splits / sms); };
  double best = 0;
  for (std::uint32_t splits = 1; splits <= std::min({kMostSplits, sms, n_blocks}); ++splits)
    best = std::max(best, efficiency(splits));
  std::uint32_t splits = 1;
  while (efficiency(splits) < kNearlyBest * best) ++splits;
  return splits;
}

bool own_packing(const Config& config, const gpu::Attention& shape, bool ragged) {
  const auto filled = [&](std::uint64_t rows) {
    return static_cast<double>(rows) / static_cast<double>(round_up(rows, config.block_m));
  };
  const bool gains = filled(shape.longest_q) < 0.9 * filled(std::uint64_t{shape.longest_q} * shape.group());
  return shape.group() > 1 && (ragged || gains);
}

}  // namespace

std::vector<Key> config_keys() {
  using namespace keys;
  return {
      tuning("block_m", integer(kRowsPerConsumer, 3 * kRowsPerConsumer), "",
             "Query rows in a tile: 64, 128 or 192; FA3's choice by default"),
      tuning("block_n", integer(16, 256), "",
             "Keys in a block, a multiple of 16, or in fp8 of 32; FA3's choice by default"),
      tuning("stages", integer(1, 16), "", "Blocks of K, and of V, in shared memory; 2 by default"),
      tuning("load_path", one_of({"cp_async", "tma"}), "",
             "How K and V are loaded. tma needs pages of whole blocks, with no left_pad or append"),
      tuning("splits", integer(1, 256), "",
             "Parts that the keys are cut into, and then combined; with varlen, the most for a sequence"),
      tuning("varlen", flag(), "",
             "A first kernel gives each sequence its own splits; the default for unequal lengths, left_pad or append"),
      tuning("pack_gqa", flag(), "", "The query heads of a KV head share a tile; always so with cp_async or splits"),
      tuning("scheduler", one_of({kSchedulerNames.begin(), kSchedulerNames.end()}), "",
             "How tiles are dealt to CTAs; FA3's choice by default")};
}

/// Of the kernels whose values are not as wide as their keys, FA3 has 64 with 256 and 512, and 192 with 128.
void require_own_sizes(const gpu::Attention& shape) {
  if (shape.v_is_k) return;
  if (shape.head_dim > 256)
    throw InputError(
        fmt::format("FA3 takes a head_dim of at most 256, not {}; latent heads need v_is_k", shape.head_dim));
  const std::uint32_t dim = compiled_dim(shape.head_dim);
  if (shape.v_head_dim == shape.head_dim || dim == 64 || (dim == 192 && compiled_dim(shape.v_head_dim) == 128)) return;
  throw InputError(
      fmt::format("FA3 has no kernel for head_dim {} with v_head_dim {}: they may differ only for a head_dim up to 64, "
                  "or for one of 136 to 192 with a v_head_dim of 104 to 128",
                  shape.head_dim, shape.v_head_dim));
}

Config Config::choose(const gpu::Attention& shape, Settings& settings, std::uint32_t sms, std::uint32_t append) {
  check_sizes(shape);
  Config config = {
      .stages = settings.integer_or("stages", 2), .fp8 = shape.element == gpu::Element::kE4m3, .append = append};
  choose_dims(config, shape);
  // The mask hides nothing from a single query, so FA3 drops it, but for one tile; unless it is asked for.
  const bool drops_causal =
      shape.longest_q == 1 && !settings.is_given("causal") && !(shape.paged && config.dim > 64 && config.dim <= 128);
  config.masked = shape.is_local() || (shape.causal && !drops_causal);
  choose_tile(config, shape, settings);
  check_registers(config);
  const bool varlen = is_varlen(shape, settings, append);
  config.splits = settings.integer_or("splits", own_splits(config, shape, varlen ? 1 : shape.batch, sms));

  const bool must_pack = !config.tma || config.splits > 1;
  config.packed = settings.has("pack_gqa") ? settings.flag("pack_gqa")
                                           : must_pack || own_packing(config, shape, varies(shape.q_len));
  if (must_pack && !config.packed)
    throw InputError("pack_gqa",
                     "pack_gqa=false needs splits=1 and load_path=tma: FA3 always packs with cp_async or splits");

  const bool uneven = config.masked || varies(shape.q_len) || varies(shape.kv_len);
  if (config.splits == 1) config.scheduler = uneven ? Scheduler::kDynamicPersistent : Scheduler::kStaticPersistent;
  if (settings.has("scheduler")) config.scheduler = given_scheduler(settings);
  if (varlen) {
    config.scheduler = Scheduler::kDynamicPersistent;
    config.varlen = VarlenSchedule(shape, config, sms);
  }
  return config;
}

std::string Config::describe() const {
  const std::uint32_t fewest = varlen ? std::ranges::min(varlen->splits()) : splits;
  return fmt::format("tiles of {} x {} by {}, {} stages, {}{} split{}, heads {}; {}{}", block_m, block_n,
                     tma ? "TMA" : "cp.async", stages, fewest == most_splits() ? "" : fmt::format("{} to ", fewest),
                     most_splits(), most_splits() == 1 ? "" : "s", packed ? "packed" : "not packed",
                     kSchedulerNames.at(static_cast<std::size_t>(scheduler)), varlen ? ", varlen" : "");
}

}  // namespace attnsim::fa3
