// The thread maps are those of _attention_prefill_ragged in apache/tvm, before and after its pull request 17482.
#include "kernels/gpu/ragged_prefill/prefill_schedule.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/error.h"

namespace attnsim::ragged {
namespace {

using gpu::Instructions;
using gpu::kGroupThreads;

constexpr std::array<std::string_view, 3> kLayoutNames = {"row_major", "transposed", "padded"};
constexpr std::uint32_t kPadding = 4;
constexpr double kWarps = 4;

// Fitted to the instruction counts of ragged_prefill_counters.
constexpr Instructions kAroundGlobalLoad = {.alu = 8, .memory = 1};
constexpr Instructions kAroundChunk = {.alu = 150};
constexpr Instructions kAroundSixteenTerms = {.alu = 20};
constexpr Instructions kSoftmaxOfKey = {.fma = 6, .alu = 10, .special = 1};
// Fitted to the times of ragged_prefill. A row's passes are chains, in which each access waits for shared memory.
constexpr double kSoftmaxAccessCycles = 20;
constexpr double kSoftmaxKeyCycles = 8;
constexpr double kProductLoadCycles = 1;
constexpr double kGlobalLoadCycles = 10;
/// For each value, estimated from the source: its partner, a power, a sine and a cosine.
constexpr Instructions kRotation = {.fma = 10, .alu = 6, .special = 4};

class Costing {
 public:
  Costing(const Schedule& schedule, const gpu::WarpGroup& group) : schedule_(schedule), group_(group) {}

  /// From global memory into an array of `rows` by dim.
  Phase load(std::uint32_t rows, bool is_key, bool rotates) const {
    const std::uint32_t width = schedule_.load_vector;
    const std::uint32_t dim = schedule_.dim;
    const double values = static_cast<double>(rows) * dim / kGroupThreads;
    const auto address = [&](std::uint32_t thread) {
      const std::uint32_t row = schedule_.tiled_loads ? thread / 8 : thread * width / dim;
      const std::uint32_t column = schedule_.tiled_loads ? thread % 8 * width : thread * width % dim;
      return is_key ? schedule_.key_address(row, column) : 2 * (row * dim + column);
    };
    std::uint32_t stored = width;
    if (is_key && schedule_.transposed()) stored = 1;
    if (is_key && schedule_.key_layout == KeyLayout::kPadded) stored = std::min(width, kPadding);
    const Instructions rotation = rotates ? kRotation * values + kAroundGlobalLoad * (values / width) : Instructions();
    return {accesses(values, stored, 2, address) + kAroundGlobalLoad * (values / width) + rotation,
            kGlobalLoadCycles * values / width};
  }

  /// A thread has a sixteenth of the rows and an eighth of the keys.
  Phase scores() const {
    const std::uint32_t rows = schedule_.tile_q / 16;
    const std::uint32_t keys = schedule_.tile_kv / 8;
    const std::uint32_t dim = schedule_.dim;
    const std::uint32_t width = schedule_.shared_vector;
    const Instructions loads =
        accesses(rows * dim, width, 2, [&](std::uint32_t thread) { return thread / 8 * rows * 2 * dim; }) +
        accesses(keys * dim, schedule_.transposed() ? std::min(width, keys) : width, 2,
                 [&](std::uint32_t thread) { return schedule_.key_address(thread % 8 * keys, 0); });
    return product(loads + kAroundChunk, dim, rows * keys + rows + keys);
  }

  Phase store_scores() const {
    const std::uint32_t rows = schedule_.tile_q / 16;
    const std::uint32_t keys = schedule_.tile_kv / 8;
    const auto address = [&](std::uint32_t thread) {
      return 4 * (thread / 8 * rows * schedule_.tile_kv + thread % 8 * keys);
    };
    return {accesses(rows * keys, std::min(schedule_.shared_vector, keys), 4, address)};
  }

  /// One thread for each row makes three passes over it, and writes it once. The other warps wait.
  Phase softmax() const {
    const double keys = schedule_.tile_kv;
    const Instructions passes = accesses(4 * keys, schedule_.shared_vector, 4,
                                         [&](std::uint32_t thread) { return 4 * thread * schedule_.tile_kv; });
    const double warps = static_cast<double>(schedule_.tile_q) / gpu::kWarpThreads;
    return {(passes + kSoftmaxOfKey * keys) * (warps / kWarps),
            kSoftmaxAccessCycles * passes.memory + kSoftmaxKeyCycles * keys};
  }

  /// A thread has an eighth of the rows and a sixteenth of the columns.
  Phase weigh_values() const {
    const std::uint32_t rows = schedule_.output_rows();
    const std::uint32_t columns = schedule_.dim / 16;
    const std::uint32_t keys = schedule_.tile_kv;
    const std::uint32_t width = schedule_.shared_vector;
    const Instructions loads =
        accesses(rows * keys, width, 4, [&](std::uint32_t thread) { return thread / 16 * rows * 4 * keys; }) +
        accesses(columns * keys, width, 2, [&](std::uint32_t thread) { return thread % 16 * 2 * columns; });
    Phase phase = product(loads, keys, rows * columns + columns);
    phase.instructions.fma += rows * columns;
    return phase;
  }

  Phase store_output() const {
    const double rows = schedule_.output_rows();
    return {Instructions{.fma = 1, .alu = 0.5} * (rows * schedule_.dim / 16) +
            Instructions{.special = 1, .memory = 3, .scalar = 20} * rows};
  }

 private:
  /// Of so many values in all, `width` at a time. `address` gives a thread's first; the later ones conflict alike.
  template <typename Address>
  Instructions accesses(double values, std::uint32_t width, std::uint32_t value_bytes, Address address) const {
    std::array<std::uint32_t, kGroupThreads> addresses{};
    for (std::uint32_t thread = 0; thread < kGroupThreads; ++thread) addresses[thread] = address(thread);
    return {.memory = values / width, .wavefronts = values / width * group_.wavefronts(addresses, width * value_bytes)};
  }

  /// `each_term` counts the multiply-adds, and the conversions of 16-bit operands, which take the same pipe.
  static Phase product(const Instructions& loads, double terms, double each_term) {
    return {loads + Instructions{.fma = terms * each_term} + kAroundSixteenTerms * (terms / 16),
            kProductLoadCycles * loads.memory};
  }

  const Schedule& schedule_;
  const gpu::WarpGroup& group_;
};

}  // namespace

std::vector<Key> schedule_keys() {
  using namespace keys;
  return {tuning("block_m", one_of({"32", "64"}), "32", "Packed query rows in a tile"),
          tuning("block_n", one_of({"16", "32", "64"}), "32", "Keys in a chunk"),
          tuning("k_layout", one_of({kLayoutNames.begin(), kLayoutNames.end()}), "transposed",
                 "How K lies in shared memory; padded adds 4 values to each row"),
          tuning("shared_vector", one_of({"1", "2", "4"}), "4", "Values in an access to shared memory"),
          tuning("load_vector", one_of({"1", "2", "4", "8"}), "4", "Values in a load from global memory"),
          tuning("load_map", one_of({"flat", "tiled"}), "tiled",
                 "A warp loads one run (flat) or parts of four rows (tiled)"),
          tuning("blocks_per_kv_head", integer(1, 65535), "16", "Persistent CTAs that share the tiles of a KV head"),
          option("rotary", flag(), "false",
                 "Turns queries and keys as they are loaded; a column pairs with the one half a head away"),
          option("index_fault", flag(), "false", "Stores the output with the indices that TVM's compiler once made")};
}

Schedule Schedule::from(Settings& settings, std::uint32_t head_dim) {
  if (head_dim % 64 != 0 || head_dim > 256)
    throw NotModelled(
        fmt::format("ragged_prefill has thread maps for a head_dim of 64, 128, 192 or 256, not {}", head_dim));
  return {.dim = head_dim,
          .tile_q = settings.integer("block_m"),
          .tile_kv = settings.integer("block_n"),
          .key_layout = settings.choice_as<KeyLayout>("k_layout"),
          .shared_vector = settings.integer("shared_vector"),
          .load_vector = settings.integer("load_vector"),
          .tiled_loads = settings.choice("load_map") == "tiled",
          .blocks = settings.integer("blocks_per_kv_head"),
          .rotary = settings.flag("rotary"),
          .index_fault = settings.flag("index_fault")};
}

std::uint32_t Schedule::key_pitch() const {
  if (transposed()) return 2 * tile_kv;
  return 2 * (key_layout == KeyLayout::kPadded ? dim + kPadding : dim);
}

std::string Schedule::describe() const {
  return fmt::format("tiles of {} x {} on {} CTAs a KV head; {} K, shared vectors of {}, {} loads of {}{}{}", tile_q,
                     tile_kv, blocks, kLayoutNames.at(static_cast<std::size_t>(key_layout)), shared_vector,
                     tiled_loads ? "tiled" : "flat", load_vector, rotary ? "; rotary" : "",
                     index_fault ? "; with the index fault" : "");
}

Phases Phases::of(const Schedule& schedule, const gpu::WarpGroup& group) {
  const Costing cost(schedule, group);
  return {.load_query = cost.load(schedule.tile_q, false, schedule.rotary),
          .load_keys = cost.load(schedule.tile_kv, true, schedule.rotary),
          .load_values = cost.load(schedule.tile_kv, false, false),
          .scores = cost.scores(),
          .store_scores = cost.store_scores(),
          .softmax = cost.softmax(),
          .weigh_values = cost.weigh_values(),
          .store_output = cost.store_output()};
}

OutputRow miscompiled_row(std::int32_t packed_row, std::int32_t thread_row, std::int32_t group) {
  // A power of two becomes a shift, and the rewrite needs a lower bound above -INT32_MAX.
  const std::int64_t span = group - 1 - (std::int64_t{INT32_MIN} + thread_row);
  const bool overflows = !std::has_single_bit(static_cast<std::uint32_t>(group)) && thread_row > 1 && span > INT32_MAX;
  const std::int32_t multiple = overflows ? static_cast<std::int32_t>(span) / group : 0;
  const std::int32_t numerator = packed_row + group * multiple;
  return {numerator / group - multiple, numerator % group};
}

}  // namespace attnsim::ragged
