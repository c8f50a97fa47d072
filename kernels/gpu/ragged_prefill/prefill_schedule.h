// How the threads of TVM's ragged prefill kernel share a tile, and what each phase of it then costs a warp.
#pragma once

#include "kernels/plan/settings.h"
#include "models/gpu/tile/api/warp_group.h"

namespace attnsim::ragged {

enum class KeyLayout : std::uint8_t { kRowMajor, kTransposed, kPadded };

struct Schedule {
  std::uint32_t dim = 0;
  std::uint32_t tile_q = 0;
  std::uint32_t tile_kv = 0;
  KeyLayout key_layout = KeyLayout::kTransposed;
  std::uint32_t shared_vector = 0;  ///< Values in an access to shared memory.
  std::uint32_t load_vector = 0;    ///< Values in a load from global memory.
  bool tiled_loads = true;
  std::uint32_t blocks = 0;  ///< For each KV head.
  bool rotary = false;
  bool index_fault = false;

  /// Throws InputError or NotModelled.
  static Schedule from(Settings& settings, std::uint32_t head_dim);

  bool transposed() const { return key_layout == KeyLayout::kTransposed; }
  /// Bytes in a row of K's array.
  std::uint32_t key_pitch() const;
  std::uint32_t key_address(std::uint32_t key, std::uint32_t column) const {
    return transposed() ? column * key_pitch() + 2 * key : key * key_pitch() + 2 * column;
  }
  /// The rows of the output that a thread holds.
  std::uint32_t output_rows() const { return tile_q / 8; }
  std::string describe() const;
};

std::vector<Key> schedule_keys();

struct Phase {
  gpu::Instructions instructions;
  double latency = 0;  ///< Cycles that nothing of the same warp fills.
};

struct Phases {
  Phase load_query;
  Phase load_keys;
  Phase load_values;
  Phase scores;
  Phase store_scores;
  Phase softmax;
  Phase weigh_values;
  Phase store_output;

  /// Bank conflicts come from each thread's addresses.
  static Phases of(const Schedule& schedule, const gpu::WarpGroup& group);
};

/// Where a packed row's output goes.
struct OutputRow {
  std::int64_t token = 0;
  std::int64_t head = 0;  ///< Among those of its KV head.
};

/// As TVM's compiler once lowered the floor division of a packed row, for row `thread_row` of a thread's unrolled loop.
/// To truncate safely it adds a multiple of `group`, and the sum that finds that multiple overflows.
OutputRow miscompiled_row(std::int32_t packed_row, std::int32_t thread_row, std::int32_t group);

}  // namespace attnsim::ragged
