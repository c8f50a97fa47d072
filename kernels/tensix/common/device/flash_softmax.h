// Device code: the online softmax of a flash kernel's job, and the merging of partial results.
#pragma once

#include "attnsim/common/flash_jobs.h"
#include "attnsim/common/flash_passes.h"

namespace flash {

/// How the kernel uses the engines. The two follow tt-metal's decode and prefill kernels.
enum class Style : uint8_t {
  kTileByTile,  ///< A tile to a Dst section, and a pass each to rescale and to add.
  kBlocked,     ///< Full sections and block reductions, and the packer does the adding.
};

template <Style kStyle>
class Softmax {
 public:
  explicit Softmax(const Shape& shape)
      : shape_(shape),
        passes_(shape, kStyle == Style::kBlocked, kStyle == Style::kBlocked ? shape.dst_tiles : 1),
        height_(shape.group_rows),
        group_values_(shape.group_rows * shape.value_tiles) {
    compute_kernel_hw_startup(kPartial, kPartial);
  }

  /// Leaves the job's result, to be merged into and then saved or finished.
  void attend(const Job& job, bool is_first_job) {
    if (!is_first_job && job.new_queries != 0) discard(kQueries, shape_.rows * shape_.dim_tiles);
    if (!is_first_job && job.new_masks != 0) discard(kMasks, kMaskTiles);
    cb_wait_front(kQueries, shape_.rows * shape_.dim_tiles);
    cb_wait_front(kOnes, 1);
    for (uint32_t block = 0; block < job.blocks; ++block) {
      if (block != 0 && block % kBlocksPerRun == 0) {
        if (block > kBlocksPerRun) merge(kStash);
        save(kStash);
      }
      const uint32_t start = (job.first_block + block) * shape_.block_tiles;
      const uint32_t columns = std::min(shape_.block_tiles, job.end_tile - start);
      cb_reserve_back(next_.sum, shape_.rows);
      weigh_block(job, start, columns);
      accumulate_block(columns);
      advance();
    }
    if (job.blocks > kBlocksPerRun) merge(kStash);
  }

  /// Takes in a result over other keys, as `save` lays it out.
  void merge(uint32_t other) {
    cb_reserve_back(next_.sum, shape_.rows);
    wait_for_running();
    for (uint32_t row = 0; row < shape_.rows; row += height_) {
      cb_wait_front(other, group_values_ + 2 * height_);
      cb_reserve_back(next_.maximum, height_);
      passes_.larger({running_.maximum, row}, {other}, {next_.maximum});
      cb_push_back(next_.maximum, height_);
      cb_wait_front(next_.maximum, row + height_);

      passes_.push_correction({other}, {next_.maximum, row});
      passes_.rescale({other, height_}, 1, {next_.sum, row});
      produce(kProduct, [&] { passes_.rescale({other, 2 * height_}, shape_.value_tiles, {kProduct}); });
      cb_pop_front(kCorrection, height_);
      cb_pop_front(other, group_values_ + 2 * height_);
      add_running_to_product(row);
    }
    advance();
  }

  void save(uint32_t target) {
    wait_for_running();
    for (uint32_t row = 0; row < shape_.rows; row += height_) {
      cb_reserve_back(target, group_values_ + 2 * height_);
      passes_.copy({running_.maximum, row}, 1, {target});
      passes_.copy({running_.sum, row}, 1, {target, height_});
      consume(kPartial, [&] { passes_.copy({kPartial}, shape_.value_tiles, {target, 2 * height_}); });
      cb_push_back(target, group_values_ + 2 * height_);
    }
    drop_running();
  }

  /// Divides by the sums, into kOut.
  void finish() {
    wait_for_running();
    for (uint32_t row = 0; row < shape_.rows; row += height_) {
      if (kExtended && load_extras().sink_address != 0) {
        passes_.push_reciprocals_with_sinks({running_.maximum, row}, {running_.sum, row});
      } else {
        passes_.push_reciprocals({running_.sum, row});
      }
      pack_reconfig_data_format(kPartial, kOut);
      consume(kPartial, [&] { produce(kOut, [&] { passes_.rescale({kPartial}, shape_.value_tiles, {kOut}); }); });
      pack_reconfig_data_format(kOut, kPartial);
      cb_pop_front(kCorrection, height_);
    }
    drop_running();
  }

  /// After the last job.
  void release_inputs() const {
    discard(kQueries, shape_.rows * shape_.dim_tiles);
    discard(kMasks, kMaskTiles);
    discard(kOnes, 1);
  }

 private:
  struct Statistics {
    uint32_t maximum;
    uint32_t sum;
  };

  static void discard(uint32_t cb, uint32_t pages) {
    cb_wait_front(cb, pages);
    cb_pop_front(cb, pages);
  }

  template <typename Pass>
  ATTNSIM_INLINE void produce(uint32_t cb, Pass pass) const {
    cb_reserve_back(cb, group_values_);
    pass();
    cb_push_back(cb, group_values_);
  }

  template <typename Pass>
  ATTNSIM_INLINE void consume(uint32_t cb, Pass pass) const {
    cb_wait_front(cb, group_values_);
    pass();
    cb_pop_front(cb, group_values_);
  }

  void wait_for_running() const {
    cb_wait_front(running_.maximum, shape_.rows);
    cb_wait_front(running_.sum, shape_.rows);
  }

  void drop_running() {
    cb_pop_front(running_.maximum, shape_.rows);
    cb_pop_front(running_.sum, shape_.rows);
    started_ = false;
  }

  void advance() {
    cb_push_back(next_.sum, shape_.rows);
    if (started_) drop_running();
    std::swap(running_, next_);
    started_ = true;
  }

  /// Each group's scores are computed in turns with the weights of the group before, which keeps both units busy.
  void weigh_block(const Job& job, uint32_t start, uint32_t columns) const {
    const uint32_t group_scores = height_ * shape_.block_tiles;
    cb_wait_front(kKeys, shape_.block_tiles * shape_.dim_tiles);
    for (uint32_t row = 0; row <= shape_.rows; row += height_) {
      const bool scores = row < shape_.rows;
      const bool weighs = row > 0;
      if (scores) cb_reserve_back(kScores, group_scores);
      if (weighs) {
        cb_reserve_back(kWeights, group_scores);
        cb_wait_front(next_.maximum, row);
      }
      for (uint32_t column = 0; column < columns; column += passes_.width()) {
        const uint32_t count = std::min(passes_.width(), columns - column);
        if (weighs) passes_.weigh({next_.maximum, row - height_}, {next_.sum, row - height_}, column, count);
        if (scores) passes_.score(job, row, start, column, count);
      }
      if (weighs) {
        cb_push_back(kWeights, group_scores);
        cb_pop_front(kScores, group_scores);
      }
      if (row + height_ == shape_.rows) cb_pop_front(kKeys, shape_.block_tiles * shape_.dim_tiles);
      if (scores) {
        cb_push_back(kScores, group_scores);
        raise_maxima(row, columns);
      }
    }
  }

  void raise_maxima(uint32_t row, uint32_t columns) const {
    const Tiles previous = {running_.maximum, row};
    if (started_ && row == 0) wait_for_running();
    cb_wait_front(kScores, height_ * shape_.block_tiles);
    cb_reserve_back(next_.maximum, height_);
    passes_.row_maxima(columns, started_ ? &previous : nullptr, {next_.maximum});
    cb_push_back(next_.maximum, height_);
  }

  void accumulate_block(uint32_t columns) const {
    cb_wait_front(kValues, shape_.block_tiles * shape_.value_tiles);
    for (uint32_t row = 0; row < shape_.rows; row += height_) {
      const uint32_t target = started_ && kStyle == Style::kTileByTile ? kProduct : kPartial;
      const bool packer_adds = started_ && kStyle == Style::kBlocked;
      if (packer_adds) passes_.push_correction({running_.maximum, row}, {next_.maximum, row});
      cb_wait_front(kWeights, height_ * shape_.block_tiles);
      cb_reserve_back(target, group_values_);
      passes_.apply_weights(columns, target);
      cb_pop_front(kWeights, height_ * shape_.block_tiles);
      if (row + height_ == shape_.rows) cb_pop_front(kValues, shape_.block_tiles * shape_.value_tiles);
      if (packer_adds) {
        passes_.rescale_onto({running_.sum, row}, 1, {next_.sum, row});
        consume(kPartial, [&] { passes_.rescale_onto({kPartial}, shape_.value_tiles, {kPartial}); });
        cb_pop_front(kCorrection, height_);
      }
      cb_push_back(target, group_values_);
      if (target == kProduct) add_running_to_product(row);
    }
  }

  /// Brings the running sum and output to the next maximum, and adds them to the next sum and to kProduct.
  void add_running_to_product(uint32_t row) const {
    passes_.push_correction({running_.maximum, row}, {next_.maximum, row});
    passes_.rescale_onto({running_.sum, row}, 1, {next_.sum, row});
    consume(kPartial,
            [&] { produce(kRescaled, [&] { passes_.rescale({kPartial}, shape_.value_tiles, {kRescaled}); }); });
    cb_pop_front(kCorrection, height_);
    cb_wait_front(kProduct, group_values_);
    consume(kRescaled,
            [&] { produce(kPartial, [&] { passes_.add(kRescaled, kProduct, shape_.value_tiles, kPartial); }); });
    cb_pop_front(kProduct, group_values_);
  }

  const Shape& shape_;
  Passes passes_;
  uint32_t height_;
  uint32_t group_values_;
  Statistics running_ = {kMaximumA, kSumA};
  Statistics next_ = {kMaximumB, kSumB};
  bool started_ = false;
};

}  // namespace flash
