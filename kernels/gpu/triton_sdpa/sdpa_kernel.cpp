#include "kernels/gpu/triton_sdpa/sdpa_kernel.h"

#include <cmath>
#include <numbers>

#include "base/arithmetic.h"

namespace attnsim::triton {
namespace {

using gpu::Element;
using gpu::Fragment;
using gpu::Instructions;
using gpu::Operand;
using gpu::Sum;
using gpu::Task;

constexpr std::uint32_t kBytes = 2;

// What Triton 3.6 emits beside the tile operations, counted in its loops.
constexpr Instructions kEntry = {.alu = 40, .scalar = 40};
constexpr Instructions kLoop = {.alu = 40, .scalar = 10};
constexpr Instructions kForEachCopy = {.alu = 5.5};  // A 64-bit pointer and a bound.
constexpr Instructions kScaleAndGuard = {.fma = 1, .alu = 1};
constexpr Instructions kNaturalExp = {.fma = 3, .alu = 1};  // tl.exp also serves results too small to be normal.
constexpr Instructions kMaskByte = {.fma = 1, .alu = 6, .memory = 0.5};
constexpr Instructions kMaskLoad = {.alu = 4, .memory = 1, .wavefronts = 1};
/// Beside a mask of bytes, mma.sync's V comes by plain loads and moves instead of ldmatrix. For each value.
constexpr Instructions kValueBesideMask = {.fma = 2.2, .memory = 0.125};
/// Two reductions of five shuffles, and the row's rescaling.
constexpr Instructions kSpreadRow = {.fma = 14, .alu = 14, .special = 2, .memory = 10, .wavefronts = 10};
constexpr Instructions kShuffle = {.alu = 1, .memory = 1, .wavefronts = 1};
constexpr Instructions kSharedWord = {.memory = 1, .wavefronts = 1};
constexpr Instructions kMatrixLoad = {.memory = 1, .wavefronts = 4};

// The chains in the code for an unaligned mask, fitted to triton_unaligned_mask.
constexpr Instructions kMaskAddress = {.scalar = 12};
constexpr Instructions kRowAcrossWarps = {.memory = 4, .wavefronts = 4, .scalar = 20};
/// A spilled maximum, sum or pointer is loaded just where it is needed, so its user waits.
constexpr Instructions kReload = {.scalar = 16};

struct Kernel : Sdpa {
  gpu::Shared queries;
  gpu::Shared keys;
  gpu::Shared values;
  gpu::Shared weights;
  gpu::Shared masks;

  std::uint32_t m_blocks() const { return ceil_div(q_len, code.block_m); }
  bool copies_mask() const { return code.has_mask && !code.unaligned_mask; }
};

class Program {
 public:
  Program(gpu::WarpGroup& group, const Kernel& kernel)
      : group_(group),
        kernel_(kernel),
        code_(kernel.code),
        unit_(group.cta() / kernel.m_blocks()),
        first_query_(group.cta() % kernel.m_blocks() * code_.block_m),
        first_row_(code_.shares_columns() ? 0 : group.index() * code_.group_rows()),
        first_column_(code_.shares_columns() ? group.index() * code_.group_columns() : 0),
        live_rows_(std::min(left_of(kernel.q_len, first_query_ + first_row_), code_.group_rows())),
        scale_(std::numbers::log2e_v<float> / std::sqrt(static_cast<float>(kernel.head_dim))) {}

  Task run() {
    group_.issue(kEntry + kForEachCopy * code_.copies());
    co_await load_rows(kernel_.queries, kernel_.query, kernel_.q_len, first_query_);
    group_.commit_copies();
    co_await group_.wait_copies(0);
    for (std::uint32_t block = 0; block < code_.lookahead(); ++block) {
      co_await prefetch_keys(block);
      co_await prefetch_values(block);
    }
    group_.fill(maxima_, -INFINITY);
    group_.fill(sums_, code_.padded ? 1 : 0);
    group_.fill(output_, 0);

    // Every block is visited, even one that is wholly masked. The next loads start at the end of a step, so with two
    // stages nothing hides them but other CTAs.
    for (std::uint32_t block = 0; block * code_.block_n < kernel_.kv_len; ++block) {
      group_.issue(kLoop + kForEachCopy * (code_.copies() * (code_.uses_wgmma() ? 0.5 : 1)));
      co_await group_.wait_copies(code_.lookahead() - 1);
      co_await group_.sync_threads();
      co_await score(kernel_.keys[block % code_.block_buffers()]);
      co_await apply_masks(block);
      if (code_.uses_wgmma()) group_.issue(kForEachCopy * (code_.copies() * 0.5));
      co_await softmax();
      co_await accumulate_and_prefetch(block);
    }
    co_await store();
  }

 private:
  static std::uint32_t left_of(std::uint64_t length, std::uint64_t first) { return length - std::min(length, first); }
  Fragment tile(std::uint32_t columns) { return group_.fragment(code_.group_rows(), columns, live_rows_); }

  /// This group's share of the rows.
  Task load_rows(gpu::Shared to, gpu::Global tensor, std::uint32_t length, std::uint64_t first,
                 gpu::Here here = gpu::Here()) {
    const std::uint32_t row_bytes = kernel_.head_dim * kBytes;
    const std::uint32_t rows = to.rows / code_.groups();
    first += group_.index() * rows;
    const gpu::Rows from = {tensor + static_cast<std::int64_t>((unit_ * length + first) * row_bytes),
                            std::min(left_of(length, first), rows), row_bytes, row_bytes};
    return group_.cp_async(to.row_range(group_.index() * rows, rows), from, gpu::Rest::kZero, here);
  }

  gpu::Rows mask_rows(std::uint32_t block, std::uint32_t first_row, std::uint32_t rows) const {
    const std::uint64_t query = first_query_ + first_row;
    const std::uint64_t first = std::uint64_t{block} * code_.block_n;
    const std::uint32_t bytes = std::min(left_of(kernel_.kv_len, first), code_.block_n);
    return {kernel_.mask +
                static_cast<std::int64_t>((unit_ / kernel_.heads * kernel_.q_len + query) * kernel_.kv_len + first),
            bytes == 0 ? 0 : std::min(left_of(kernel_.q_len, query), rows), bytes, kernel_.kv_len};
  }

  Task prefetch_keys(std::uint32_t block) {
    co_await load_rows(kernel_.keys[block % code_.block_buffers()], kernel_.key, kernel_.kv_len,
                       std::uint64_t{block} * code_.block_n);
    if (!kernel_.copies_mask()) co_return;
    const std::uint32_t rows = code_.block_m / code_.groups();
    group_.issue(kForEachCopy * (rows * code_.block_n / 16.0 / gpu::kGroupThreads));
    co_await group_.cp_async(kernel_.masks[block % code_.lookahead()].row_range(group_.index() * rows, rows),
                             mask_rows(block, group_.index() * rows, rows));
  }

  Task prefetch_values(std::uint32_t block) {
    co_await load_rows(kernel_.values[block % code_.block_buffers()], kernel_.value, kernel_.kv_len,
                       std::uint64_t{block} * code_.block_n);
    group_.commit_copies();
  }

  /// With mma.sync the warps share the columns, so each needs all of the left operand.
  Task load_left(Fragment& left, gpu::Shared from) {
    constexpr double kOtherWarps = 3;
    co_await group_.load(left, from, Element::kBf16);
    group_.issue(kMatrixLoad * (kOtherWarps * from.rows * from.bytes / 16 / gpu::kGroupThreads));
  }

  Task score(gpu::Shared keys) {
    const gpu::Shared queries = kernel_.queries.row_range(first_row_, code_.group_rows());
    if (code_.uses_wgmma()) {
      co_await group_.wgmma(scores_, queries, keys, Operand::kRowPerN, Sum::kAfresh);
      co_await group_.wait_wgmma(0);
    } else {
      co_await load_left(queries_, queries);
      co_await group_.mma_sync(scores_, queries_, keys, Operand::kRowPerN, Sum::kAfresh);
    }
  }

  Instructions for_unaligned_mask() const {
    // In spread rows a thread keeps to its columns, so the addresses are worked out before the loop.
    const Instructions load = code_.spread_rows() == 0 ? kMaskLoad + kMaskAddress : kMaskLoad;
    const Instructions row = code_.block_n > gpu::kWarpThreads ? kSpreadRow + kRowAcrossWarps : kSpreadRow;
    return load * code_.mask_loads() + row * code_.spread_rows() + kReload * code_.spilled_registers();
  }

  Task apply_masks(std::uint32_t block) {
    const std::int64_t first = std::int64_t{block} * code_.block_n;
    if (code_.has_mask) {
      std::span<const std::uint8_t> keep;
      std::uint32_t pitch = code_.block_n;
      if (kernel_.copies_mask()) {
        co_await group_.read(kernel_.masks[block % code_.lookahead()].row_range(first_row_, code_.group_rows()), keep);
      } else {
        const gpu::Rows rows = mask_rows(block, first_row_, code_.group_rows());
        mask_bytes_.resize(std::size_t{rows.count} * rows.bytes);
        co_await group_.read(rows, mask_bytes_);
        group_.issue(for_unaligned_mask());
        keep = mask_bytes_;
        pitch = rows.bytes;
      }
      // Eight rows of a warp lie block_n bytes apart, and collide in the banks.
      const Instructions conflicts = {.wavefronts = std::clamp(code_.block_n / 16.0, 1.0, 8.0) / 4};
      group_.map(scores_, code_.unaligned_mask ? kMaskByte : kMaskByte + conflicts,
                 [&](std::uint32_t row, std::uint32_t column, float score) {
                   return column < pitch && keep[row * pitch + column] != 0 ? score : -INFINITY;
                 });
    }
    if (kernel_.causal)
      group_.mask(scores_,
                  [&](std::uint32_t row) { return std::pair(0, first_query_ + first_row_ + row + 1 - first); });
    // Without this, keys past the end keep the score 0 that their rows of zeros give them.
    if ((code_.padded || kernel_.masks_tail) && first + code_.block_n > kernel_.kv_len)
      group_.mask(scores_, [&](std::uint32_t /*row*/) { return std::pair(0, kernel_.kv_len - first); });
  }

  /// With mma.sync a row lies in all four warps, which meet in shared memory.
  Task reduce_across_warps() {
    if (code_.uses_wgmma()) co_return;
    const double rows = code_.group_rows() / 8.0;
    group_.issue(kShuffle * rows + kSharedWord * (2 * rows));
    co_await group_.sync_threads();
    group_.issue(kShuffle * 2 + kSharedWord * 2);
    group_.stall_on_exchanges(2, 1);
    co_await group_.sync_threads();
    group_.issue(kSharedWord * rows);
    group_.stall_on_exchanges(0, 1);
    co_await group_.sync_threads();
  }

  Task softmax() {
    const double scores = 1.0 * scores_.rows * scores_.columns / gpu::kGroupThreads;
    group_.map(rescale_, {}, [&](std::uint32_t row, auto, auto) { return maxima_.at(row); });
    group_.row_max(maxima_, scores_);
    co_await reduce_across_warps();
    group_.map(offsets_, {.scalar = 2},
               [&](std::uint32_t row, auto, auto) { return maxima_.at(row) == -INFINITY ? 0 : maxima_.at(row); });
    // While a row has seen no key, its sum stays as it is.
    group_.map(rescale_, {.alu = 1},
               [&](std::uint32_t row, auto, float old) { return maxima_.at(row) == -INFINITY ? 0 : old; });
    group_.issue((code_.padded ? kScaleAndGuard : kScaleAndGuard + kNaturalExp) * scores);
    group_.exp2(scores_, scale_, offsets_);
    group_.exp2(rescale_, scale_, offsets_);
    group_.scale_rows(sums_, rescale_);
    group_.add_row_sums(sums_, scores_);
    group_.scale_rows(output_, rescale_);
    group_.round_to_bf16(weights_, scores_);
    group_.issue(kShuffle * 4 + kSharedWord * (2.0 * code_.spilled_registers()));
    group_.stall_on_exchanges(2, 0);
    co_await reduce_across_warps();
  }

  /// The copies are issued among the products.
  Task accumulate_and_prefetch(std::uint32_t block) {
    const gpu::Shared values = kernel_.values[block % code_.block_buffers()].byte_range(first_column_ * kBytes,
                                                                                        code_.group_columns() * kBytes);
    if (code_.uses_wgmma()) {
      co_await group_.wgmma(output_, weights_, values, Operand::kRowPerK, Sum::kAccumulate);
      co_await group_.sync_threads();
      co_await prefetch_keys(block + code_.lookahead());
      co_await prefetch_values(block + code_.lookahead());
      co_await group_.wait_wgmma(0);
    } else {
      co_await group_.store(kernel_.weights, weights_, Element::kBf16);
      co_await group_.sync_threads();
      co_await load_left(weights_, kernel_.weights);
      co_await prefetch_keys(block + code_.lookahead());
      if (code_.has_mask) group_.issue(kValueBesideMask * (1.0 * code_.block_n * code_.dim / gpu::kGroupThreads));
      co_await group_.mma_sync(output_, weights_, values, Operand::kRowPerK, Sum::kAccumulate);
      co_await group_.sync_threads();
      co_await prefetch_values(block + code_.lookahead());
    }
  }

  Task store() {
    group_.map(sums_, {.special = 1, .scalar = 8}, [](auto, auto, float sum) { return sum > 0 ? 1 / sum : 0; });
    group_.scale_rows(output_, sums_);
    // The layout changes in shared memory, so that the stores are wide.
    co_await group_.sync_threads();
    group_.issue(kMatrixLoad * (2.0 * output_.rows * output_.columns * kBytes / 16 / gpu::kGroupThreads) + kEntry);
    co_await group_.sync_threads();
    const std::uint32_t row_bytes = kernel_.head_dim * kBytes;
    const std::uint32_t columns = std::min(left_of(kernel_.head_dim, first_column_), code_.group_columns());
    const auto row = static_cast<std::int64_t>(unit_ * kernel_.q_len + first_query_ + first_row_);
    const gpu::Rows rows = {kernel_.output + (row * row_bytes + first_column_ * kBytes), columns == 0 ? 0 : live_rows_,
                            columns * kBytes, row_bytes};
    co_await group_.store(rows, output_, Element::kBf16);
  }

  gpu::WarpGroup& group_;
  const Kernel& kernel_;
  const Compiled& code_;
  std::uint64_t unit_;  ///< A head of a sequence.
  std::uint32_t first_query_;
  std::uint32_t first_row_;
  std::uint32_t first_column_;
  std::uint32_t live_rows_;
  float scale_;
  Fragment queries_ = tile(code_.uses_wgmma() ? 1 : code_.dim);
  Fragment scores_ = tile(code_.block_n);
  Fragment weights_ = tile(code_.block_n);
  Fragment output_ = tile(code_.group_columns());
  Fragment maxima_ = tile(1);
  Fragment offsets_ = tile(1);
  Fragment rescale_ = tile(1);
  Fragment sums_ = tile(1);
  std::vector<std::uint8_t> mask_bytes_;
};

}  // namespace

std::uint32_t Sdpa::phantom_keys() const {
  return code.padded || code.has_mask || causal || masks_tail ? 0 : round_up(kv_len, code.block_n) - kv_len;
}

gpu::Launch sdpa_launch(const Sdpa& problem) {
  const Compiled& code = problem.code;
  Kernel kernel = {problem};
  gpu::Launch launch = {.name = "attention",
                        .ctas = std::uint64_t{kernel.m_blocks()} * problem.batch * problem.heads,
                        .registers = code.registers()};
  if (code.groups() > 1) launch.groups = {"warps0-3", "warps4-7"};
  kernel.queries = launch.shared({"q", code.block_m, code.dim * kBytes});
  kernel.keys = launch.shared({"k", code.block_n, code.dim * kBytes, code.block_buffers()});
  kernel.values = launch.shared({"v", code.block_n, code.dim * kBytes, code.block_buffers()});
  if (!code.uses_wgmma()) kernel.weights = launch.shared({"p", code.block_m, code.block_n * kBytes});
  if (kernel.copies_mask()) kernel.masks = launch.shared({"mask", code.block_m, code.block_n, code.lookahead()});
  if (code.spread_rows() != 0 && code.uses_wgmma())
    launch.shared({"scores", code.block_m, code.block_n * bytes_of(Element::kFloat)});
  launch.body = [kernel](gpu::WarpGroup& group) -> Task {
    Program program(group, kernel);
    co_await program.run();
  };
  return launch;
}

}  // namespace attnsim::triton
