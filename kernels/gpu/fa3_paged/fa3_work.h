// How FlashAttention-3 cuts a problem into work tiles, and where their rows are.
#pragma once

#include "kernels/gpu/fa3_paged/fa3_config.h"
#include "models/gpu/program.h"

namespace attnsim::fa3 {

/// Rows of queries against a range of key blocks.
struct WorkTile {
  std::uint32_t sequence = 0;
  std::uint32_t head = 0;  ///< A KV head if the heads are packed.
  std::uint32_t split = 0;
  std::uint32_t first_row = 0;
  std::uint32_t rows = 0;  ///< Those that exist.
  std::uint32_t first_block = 0;
  std::uint32_t end_block = 0;

  bool empty() const { return first_block >= end_block; }
};

/// The table of a varlen schedule has each of these for every place in its order.
enum class ScheduleField : std::uint8_t { kSplits, kQueryBlocks, kSequence, kSectionHeads };
inline constexpr std::uint32_t kScheduleFields = 4;

struct Problem {
  gpu::Attention attention;
  Config config;
  gpu::Global new_key;  ///< [batch][append][kv_heads][dim]
  gpu::Global new_value;
  gpu::Global partial_output;  ///< Floats, [split][batch][heads][query_slots][v_head_dim]
  gpu::Global log_sums;        ///< Base 2, [split][batch][heads][query_slots]
  gpu::Global tile_counter;
  gpu::Global lengths;   ///< With varlen: every q_len, and then every kv_len.
  gpu::Global schedule;  ///< With varlen: [field][place]

  std::uint64_t tile_count() const;
  /// In the order in which the scheduler deals them.
  WorkTile tile(std::uint64_t index) const;
  WorkTile tile_at(std::uint32_t sequence, std::uint32_t head, std::uint32_t m_block, std::uint32_t split) const;

  std::uint32_t kv_head(const WorkTile& tile) const {
    return config.packed ? tile.head : tile.head / attention.group();
  }
  std::uint32_t token_of(const WorkTile& tile, std::uint32_t row) const {
    return (tile.first_row + row) / rows_per_token();
  }
  std::uint32_t head_of(const WorkTile& tile, std::uint32_t row) const {
    return tile.head * rows_per_token() + (tile.first_row + row) % rows_per_token();
  }
  std::int64_t partial_row(std::int64_t split, std::uint32_t sequence, std::int64_t head, std::int64_t token) const {
    return split * attention.query_rows() + attention.query_row(sequence, 0, 0) +
           head * attention.query_slots(sequence) + token;
  }
  std::uint32_t rows_per_token() const { return config.packed ? attention.group() : 1; }
  std::uint32_t m_blocks() const;

  std::int32_t schedule_entry(ScheduleField field, std::uint32_t place) const {
    return static_cast<std::int32_t>(static_cast<std::uint32_t>(field) * attention.batch + place);
  }
  gpu::Task load_lengths(gpu::WarpGroup& group, std::uint32_t first, std::uint32_t count) const;
};

/// Also adds the tables `lengths` and `schedule`.
void add_prepare_launch(gpu::Program& program, Problem& problem);
gpu::Launch forward_launch(const Problem& problem, std::uint32_t sms);
gpu::Launch combine_launch(const Problem& problem);

/// Adds the scratch buffers and the launches. `problem` has its attention, its config and any new keys and values.
void add_launches(gpu::Program& program, Problem problem, std::uint32_t sms);

}  // namespace attnsim::fa3
