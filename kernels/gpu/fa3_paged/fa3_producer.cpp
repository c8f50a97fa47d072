// The producer warp group: it walks a tile's key blocks from last to first, and loads their K and V.
#include <algorithm>
#include <span>
#include <vector>

#include "kernels/gpu/fa3_paged/fa3_forward.h"

namespace attnsim::fa3 {
namespace {

using gpu::Task;

/// Eight threads copy a 128-byte line, so a thread has a part in every sixteenth row. It gets that row's pointer by
/// two shuffles from the thread that looked its page up, and adds its own column. Fitted to fa3_paged.
constexpr double kRowsAtOnce = 16;
constexpr gpu::Instructions kRowPointer = {.alu = 10, .memory = 2, .wavefronts = 2};
/// A division by the page size, and a 64-bit pointer.
constexpr gpu::Instructions kPageEntry = {.scalar = 12};
/// A prefix sum over the tiles of a warp's sequences, and a vote.
constexpr gpu::Instructions kScanSequences = {.alu = 10, .memory = 7, .wavefronts = 7, .scalar = 20};
constexpr std::uint32_t kScanShuffles = 7;
/// For each 512 bytes that a warp transposes: an ldmatrix, four byte permutes and an stmatrix.
constexpr gpu::Instructions kTransposeStep = {.alu = 4, .memory = 2, .wavefronts = 8};
constexpr double kTransposedAtOnce = 4 * 512;

/// Some columns of a tensor's rows, in bytes.
struct Strip {
  gpu::Global first;
  std::uint32_t pitch;
  std::uint32_t width;
};

/// The columns of Q or K that meet in the main product.
Strip scored_strip(const gpu::Attention& attention, gpu::Global tensor) {
  const std::uint32_t size = bytes_of(attention.element);
  const std::uint32_t skipped = attention.v_is_k ? attention.v_head_dim : 0;
  return {tensor + std::int64_t{skipped} * size, attention.head_dim * size, (attention.head_dim - skipped) * size};
}

/// V, or with `v_is_k` the same columns of Q.
Strip value_strip(const gpu::Attention& attention, gpu::Global tensor) {
  const std::uint32_t size = bytes_of(attention.element);
  return {tensor, attention.value_pitch() * size, attention.v_head_dim * size};
}

class Producer {
 public:
  Producer(gpu::WarpGroup& group, const Forward& kernel)
      : group_(group), kernel_(kernel), attention_(kernel.attention), config_(kernel.config) {}

  Task run() {
    group_.issue(kKernelEntry);
    co_await group_.sync_threads();
    if (config_.varlen) {
      co_await group_.wait_for_previous_launch();
      co_await hand_over(group_.cta());
    }
    for (std::uint64_t index = group_.cta(); index < kernel_.tile_count();) {
      group_.issue(kTileSetup);
      tile_ = kernel_.tile(index);
      if (!tile_.empty()) co_await load_tile();
      if (kernel_.is_dynamic()) {
        co_await draw_tile(index);
      } else {
        index += kernel_.ctas;
      }
    }
  }

 private:
  Task draw_tile(std::uint64_t& index) {
    std::int32_t drawn = 0;
    co_await group_.atomic_add(kernel_.tile_counter, 1, drawn);
    index = kernel_.ctas + drawn;
    co_await hand_over(index);
  }

  /// Tells the consumers which tile is next.
  Task hand_over(std::uint64_t index) {
    if (config_.varlen) co_await search_schedule(index);
    co_await group_.sync(kernel_.tile_empty);
    co_await group_.store_word(kernel_.next_tile, static_cast<std::int32_t>(index));
    co_await group_.arrive(kernel_.tile_full);
  }

  /// Scans the schedule from the last tile's sequence on, a warp's worth at a time, and reads which sequence it found.
  Task search_schedule(std::uint64_t index) {
    const std::uint32_t found = config_.varlen->place_of(index);
    std::vector<std::int32_t> entries;
    for (std::uint32_t first = place_; first <= found; first += kSequencesPerWarp) {
      entries.clear();
      for (const ScheduleField field : {ScheduleField::kSplits, ScheduleField::kQueryBlocks}) {
        for (std::uint32_t place = first; place < std::min(first + kSequencesPerWarp, attention_.batch); ++place)
          entries.push_back(kernel_.schedule_entry(field, place));
      }
      co_await group_.look_up(kernel_.schedule, 0, entries);
      group_.issue(kScanSequences);
      group_.stall_on_exchanges(kScanShuffles, 0);
    }
    place_ = found;
    if (index >= kernel_.tile_count()) co_return;
    entries = {kernel_.schedule_entry(ScheduleField::kSequence, found),
               kernel_.schedule_entry(ScheduleField::kSectionHeads, found)};
    co_await group_.look_up(kernel_.schedule, 0, entries);
  }

  Task load_tile() {
    if (config_.varlen) co_await kernel_.load_lengths(group_, tile_.sequence, 1);
    if (config_.append != 0) co_await group_.sync(kernel_.appended);
    for (std::uint32_t block = tile_.end_block; block-- > tile_.first_block;) {
      std::swap(rows_, previous_rows_);
      co_await find_block(block);
      if (config_.fp8) co_await load_values(rows_);
      co_await load_block(kernel_.keys, key_uses_++, scored_strip(attention_, attention_.key), rows_, gpu::Rest::kKeep);
      if (block + 1 == tile_.end_block) {
        co_await load_query();
        co_await group_.wait(kernel_.output_stored, ++tiles_loaded_ % 2);
      } else if (values_lag()) {
        co_await supply_values(previous_rows_);
      }
      if (!values_lag()) co_await supply_values(rows_);
    }
    if (values_lag()) co_await supply_values(rows_);
  }

  /// Whether the consumers get a block's V only after the next block's K is on its way.
  bool values_lag() const { return config_.overlaps || config_.fp8; }
  Task supply_values(const std::vector<std::int64_t>& rows) {
    return config_.fp8 ? transpose_values() : load_values(rows);
  }

  /// TMA takes a page's whole block, even past the sequence's end.
  Task find_block(std::uint32_t block) {
    const std::uint32_t first = attention_.left_pad + block * config_.block_n;
    const std::uint32_t in_cache = attention_.paged ? config_.block_n : attention_.page_size - first;
    const std::uint32_t count = config_.tma ? in_cache : attention_.kv_len[tile_.sequence] - first;
    group_.issue(config_.tma ? kLoopStep : kLoopStep + kPageEntry);
    return kernel_.find_rows(group_, tile_, first, std::min(count, config_.block_n), rows_);
  }

  /// Scores past the end are masked, so K may keep what was there. V must be zero: 0 * NaN is NaN.
  Task load_values(const std::vector<std::int64_t>& rows) {
    return load_block(kernel_.loaded_values(), value_uses_++, value_strip(attention_, attention_.value), rows,
                      gpu::Rest::kZero);
  }

  Task transpose_values() {
    const Slot slot = kernel_.slot(transpositions_++);
    const gpu::Shared target = kernel_.values.blocks[slot.stage];
    co_await group_.wait(kernel_.untransposed.full[slot.stage], slot.parity);
    co_await group_.wait(kernel_.values.empty[slot.stage], slot.parity ^ 1);
    std::span<const std::uint8_t> from;
    std::span<std::uint8_t> to;
    co_await group_.read(kernel_.untransposed.blocks[slot.stage], from);
    co_await group_.write(target, to);
    for (std::size_t i = 0; i < to.size(); ++i) to[i] = from[i % target.bytes * target.rows + i / target.bytes];
    group_.issue(kTransposeStep * (target.rows * target.bytes / kTransposedAtOnce));
    group_.stall_on_exchanges(0, 1);
    co_await group_.arrive(kernel_.values.full[slot.stage], kernel_.signallers());
    co_await group_.sync(kernel_.transposed);
  }

  gpu::Rows rows_of(const Strip& strip, const std::vector<std::int64_t>& rows) {
    offsets_.resize(rows.size());
    std::ranges::transform(rows, offsets_.begin(), [&](std::int64_t row) { return row * strip.pitch; });
    return gathered(strip.first, offsets_, strip.width);
  }

  Task load_block(const Pipeline& pipeline, std::uint32_t use, Strip strip, const std::vector<std::int64_t>& rows,
                  gpu::Rest rest) {
    const Slot slot = kernel_.slot(use);
    const gpu::Shared stage = pipeline.blocks[slot.stage];
    const gpu::Rows source = rows_of(strip, rows);
    // But for `v_is_k`, only this group reads untransposed values.
    if (&pipeline != &kernel_.untransposed || attention_.v_is_k)
      co_await group_.wait(pipeline.empty[slot.stage], slot.parity ^ 1);
    if (config_.tma) {
      co_await group_.arrive_expecting(pipeline.full[slot.stage], stage.rows * stage.bytes);
      co_await group_.tma(stage, source, pipeline.full[slot.stage]);
    } else {
      group_.issue(kPageEntry + kRowPointer * (config_.block_n / kRowsAtOnce));
      co_await group_.cp_async(stage, source, strip.width < stage.bytes ? gpu::Rest::kZero : rest);
      co_await group_.arrive_after_copies(pipeline.full[slot.stage]);
    }
  }

  Task load_query() {
    std::vector<std::int64_t> rows(tile_.rows);
    for (std::uint32_t row = 0; row < tile_.rows; ++row)
      rows[row] = attention_.query_row(tile_.sequence, kernel_.token_of(tile_, row), kernel_.head_of(tile_, row));
    co_await group_.sync(kernel_.query_empty);
    if (!config_.packed) {
      co_await group_.arrive_expecting(kernel_.query_full,
                                       config_.block_m * (kernel_.query.bytes + kernel_.latent_query.bytes));
    }
    co_await copy_query(kernel_.query, rows_of(scored_strip(attention_, attention_.query), rows));
    if (attention_.v_is_k)
      co_await copy_query(kernel_.latent_query, rows_of(value_strip(attention_, attention_.query), rows));
    if (config_.packed) co_await group_.arrive_after_copies(kernel_.query_full);
  }

  Task copy_query(gpu::Shared to, const gpu::Rows& from) {
    if (!config_.packed) return group_.tma(to, from, kernel_.query_full);
    group_.issue(kPageEntry + kRowPointer * (config_.block_m / kRowsAtOnce));
    return group_.cp_async(to, from);
  }

  gpu::WarpGroup& group_;
  const Forward& kernel_;
  const gpu::Attention& attention_;
  const Config& config_;
  WorkTile tile_;
  std::uint32_t place_ = 0;  ///< Of the last tile's sequence in a varlen schedule.
  std::uint32_t tiles_loaded_ = 0;
  std::uint32_t key_uses_ = 0;
  std::uint32_t value_uses_ = 0;
  std::uint32_t transpositions_ = 0;
  std::vector<std::int64_t> rows_;
  std::vector<std::int64_t> previous_rows_;
  std::vector<std::int64_t> offsets_;
};

}  // namespace

Task produce(gpu::WarpGroup& group, const Forward& kernel) {
  Producer producer(group, kernel);
  co_await producer.run();
}

}  // namespace attnsim::fa3
