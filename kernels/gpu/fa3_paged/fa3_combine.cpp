// The kernel that merges the splits: each partial output is weighted by its share of the softmax's denominator.
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/arithmetic.h"
#include "kernels/gpu/fa3_paged/fa3_work.h"
#include "models/common/numbers/math/row_math.h"

namespace attnsim::fa3 {
namespace {

using gpu::Element;
using gpu::Fragment;
using gpu::Task;

constexpr std::uint32_t kCombineGroups = 2;
constexpr std::uint32_t kCombineStages = 4;
constexpr gpu::Instructions kCombineEntry = {.alu = 100, .scalar = 160};
constexpr std::uint32_t kReductionShuffles = 3 * 5;  // Two maxima and a sum over a warp, five shuffles each.

/// Values wider than 256 are cut into parts of so many columns, each with CTAs of its own.
constexpr std::uint32_t kCombineColumns = 128;

struct Combine : Problem {
  std::uint32_t group_rows = 0;
  std::uint32_t columns = 0;
  gpu::Shared partials;
  std::vector<std::uint64_t> first_ctas;  ///< For each place in the schedule, and then the end.

  std::uint32_t sequence_at(std::uint32_t place) const {
    return config.varlen ? config.varlen->order()[place].sequence : place;
  }
  std::uint32_t rows(std::uint32_t sequence) const { return attention.heads * attention.query_slots(sequence); }
  std::uint32_t column_parts() const { return ceil_div(attention.v_head_dim, columns); }
};

/// One warp group's rows of a CTA.
class Merger {
 public:
  Merger(gpu::WarpGroup& group, const Combine& kernel)
      : group_(group),
        kernel_(kernel),
        dim_(kernel.attention.v_head_dim),
        place_(std::ranges::upper_bound(kernel.first_ctas, group.cta()) - kernel.first_ctas.begin() - 1),
        sequence_(kernel.sequence_at(place_)),
        splits_(kernel.config.splits_of(sequence_)) {
    const gpu::Attention& attention = kernel.attention;
    const std::uint32_t within = group.cta() - kernel.first_ctas[place_];
    first_column_ = within % kernel.column_parts() * kernel.columns;
    columns_ = std::min(kernel.columns, dim_ - first_column_);
    const std::uint32_t first = (within / kernel.column_parts() * kCombineGroups + group.index()) * kernel.group_rows;
    for (std::uint32_t row = first; row < std::min(first + kernel.group_rows, kernel.rows(sequence_)); ++row) {
      const std::uint32_t head = row / attention.query_slots(sequence_);
      const std::uint32_t token = row % attention.query_slots(sequence_);
      if (token >= attention.q_len[sequence_]) continue;
      partial_offsets_.push_back(kernel.partial_row(0, sequence_, head, token) * dim_ * sizeof(float));
      output_offsets_.push_back(attention.query_row(sequence_, token, head) * dim_ * bytes_of(Element::kBf16));
      count_splits(head, token);
    }
  }

  Task run() {
    if (kernel_.config.varlen) {
      std::array entries = {kernel_.schedule_entry(ScheduleField::kSequence, place_),
                            kernel_.schedule_entry(ScheduleField::kSplits, place_)};
      co_await group_.look_up(kernel_.schedule, 0, entries);
      // The main kernel stores the output of a sequence that it did not split.
      if (splits_ == 1) co_return;
    }
    co_await group_.wait_for_previous_launch();
    group_.issue(kCombineEntry);
    Fragment weights = rows_of(splits_);
    co_await load_log_sums(weights);
    for (std::uint32_t split = 0; split + 1 < kCombineStages; ++split) co_await fetch(split);
    normalise(weights);
    co_await group_.sync_threads();

    Fragment partial = rows_of(kernel_.columns);
    Fragment output = rows_of(kernel_.columns);
    group_.fill(output, 0);
    for (std::uint32_t split = 0; split < used_splits_; ++split) {
      co_await fetch(split + kCombineStages - 1);
      co_await group_.wait_copies(kCombineStages - 1);
      co_await group_.load(partial, stage(split), Element::kFloat);
      // An empty split has stored nothing.
      group_.map(
          output, {.fma = 1, .alu = 1},
          [&](std::uint32_t row, std::uint32_t column, float sum) {
            return weights.at(row, split) > 0 ? sum + weights.at(row, split) * partial.at(row, column) : sum;
          },
          &partial);
    }
    const gpu::Global first = kernel_.attention.output + std::int64_t{2} * first_column_;
    co_await group_.store(gathered(first, output_offsets_, 2 * columns_), output, Element::kBf16);
  }

 private:
  /// The card finds this from the log sums, which a timing-only run lacks.
  void count_splits(std::uint32_t head, std::uint32_t token) {
    const std::uint32_t packed = kernel_.rows_per_token();
    const std::uint32_t m_block = (std::uint64_t{token} * packed + head % packed) / kernel_.config.block_m;
    while (used_splits_ < splits_ && !kernel_.tile_at(sequence_, head / packed, m_block, used_splits_).empty())
      ++used_splits_;
  }

  Task load_log_sums(Fragment& log_sums) {
    std::vector<std::int64_t> offsets;
    for (const std::int64_t partial : partial_offsets_) {
      for (std::uint32_t split = 0; split < splits_; ++split)
        offsets.push_back(partial / dim_ + kernel_.partial_row(split, 0, 0, 0) * sizeof(float));
    }
    Fragment all = group_.fragment(kernel_.group_rows * splits_, 1, offsets.size());
    co_await group_.load(all, gathered(kernel_.log_sums, offsets, sizeof(float)), Element::kFloat);
    log_sums.values = all.values;
    log_sums.history = all.history;
  }

  void normalise(Fragment& weights) {
    Fragment column = rows_of(1);
    group_.fill(column, -INFINITY);
    group_.row_max(column, weights);
    group_.exp2(weights, 1, column);
    group_.fill(column, 0);
    group_.add_row_sums(column, weights);
    group_.stall_on_exchanges(kReductionShuffles, 0);
    group_.map(column, {.special = 2, .scalar = 8}, [](auto, auto, float sum) { return 1 / sum; });
    group_.scale_rows(weights, column);
  }

  Task fetch(std::uint32_t split) {
    group_.issue({.scalar = 14});
    if (split < std::max(used_splits_, std::min(kCombineStages - 1, splits_))) {
      const std::int64_t shift = (kernel_.partial_row(split, 0, 0, 0) * dim_ + first_column_) * sizeof(float);
      co_await group_.cp_async(stage(split),
                               gathered(kernel_.partial_output + shift, partial_offsets_, columns_ * sizeof(float)));
    }
    group_.commit_copies();
  }

  gpu::Shared stage(std::uint32_t split) const {
    return kernel_.partials[split % kCombineStages].row_range(group_.index() * kernel_.group_rows, kernel_.group_rows);
  }
  Fragment rows_of(std::uint32_t columns) {
    return group_.fragment(kernel_.group_rows, columns, output_offsets_.size());
  }

  gpu::WarpGroup& group_;
  const Combine& kernel_;
  std::uint32_t dim_;
  std::uint32_t place_;
  std::uint32_t sequence_;
  std::uint32_t splits_;
  std::uint32_t first_column_ = 0;
  std::uint32_t columns_ = 0;
  std::uint32_t used_splits_ = 0;
  std::vector<std::int64_t> partial_offsets_;  ///< In the first split.
  std::vector<std::int64_t> output_offsets_;
};

}  // namespace

gpu::Launch combine_launch(const Problem& problem) {
  const std::uint32_t dim = problem.attention.v_head_dim;
  Combine kernel = {problem, dim <= 64 ? 8U : 4U, dim <= 256 ? dim : kCombineColumns};
  kernel.first_ctas = {0};
  for (std::uint32_t place = 0; place < problem.attention.batch; ++place) {
    const std::uint64_t down = ceil_div(kernel.rows(kernel.sequence_at(place)), kCombineGroups * kernel.group_rows);
    kernel.first_ctas.push_back(kernel.first_ctas.back() + down * kernel.column_parts());
  }
  gpu::Launch launch = {.name = "combine",
                        .ctas = kernel.first_ctas.back(),
                        .groups = {"combine0", "combine1"},
                        .registers = 48,
                        .dependent = true};
  kernel.partials = launch.shared(
      {"partials", kCombineGroups * kernel.group_rows, kernel.columns * bytes_of(Element::kFloat), kCombineStages});
  launch.body = [kernel](gpu::WarpGroup& group) -> Task {
    Merger merger(group, kernel);
    co_await merger.run();
  };
  return launch;
}

}  // namespace attnsim::fa3
