#include "kernels/tensix/common/attention/attention_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/tensix/common/parts.h"
#include "kernels/workloads/attention/check/comparison.h"
#include "kernels/workloads/attention/mask.h"
#include "kernels/workloads/attention/reference.h"
#include "models/common/numbers/math/tile_math.h"

namespace attnsim {

AttentionPlan::AttentionPlan(const TensixPlanContext& context, Workload work)
    : work_(std::move(work)), compute_(compute_config(context.settings)) {
  if (work_.left_pad != 0) throw NotModelled("the Tensix kernels do not model left_pad");
  if (context.settings.declares("mask") && Mask::is_wanted(context.settings))
    throw NotModelled("the Tensix kernels take no mask; use causal, window or a list of lengths");
  if (work_.page_size % kTileSide != 0)
    throw InputError("page_size", fmt::format("page_size must be a multiple of 32, not {}", work_.page_size));
}

Array AttentionPlan::read_output(const OutputAudit& audit) const {
  Array result = empty_output(work_);
  std::vector<Tile> tiles(ceil_div(work_.v_head_dim, kTileSide));
  std::optional<OutputRow> loaded;
  for (std::uint32_t unit = 0; unit < work_.batch * work_.heads; ++unit) {
    const std::uint32_t sequence = unit / work_.heads;
    for (std::uint32_t query = 0; query < work_.q_len[sequence]; ++query) {
      const OutputRow at = output_row(sequence, unit % work_.heads, query);
      const auto row =
          std::span(result.values).subspan((unit * result.shape[2] + query) * work_.v_head_dim, work_.v_head_dim);
      for (std::size_t i = 0; i < tiles.size(); ++i) {
        if (!loaded || at.buffer != loaded->buffer || at.first_page != loaded->first_page)
          tiles[i] = audit.read_tile(*at.buffer, at.first_page + i, at.format);
        const auto rest = row.subspan(i * kTileSide);
        audit.take_row(*at.buffer, at.first_page + i, tiles[i], at.row,
                       rest.first(std::min<std::size_t>(rest.size(), kTileSide)));
      }
      loaded = at;
    }
  }
  return result;
}

Precision AttentionPlan::precision() const {
  constexpr std::uint32_t kTf32MantissaBits = 10;
  const MultipliedBits bits = multiplied_bits(compute_.fidelity);
  return {.key_bits = std::min(bits.src_a, kBf16MantissaBits),
          .query_bits = std::min(bits.src_b, kBf16MantissaBits),
          .score_bits = has_wide_scores_ ? kTf32MantissaBits : kBf16MantissaBits,
          .rounds_operands = true,
          .has_bf16_accumulator = !compute_.fp32_dst,
          .sum_roundings = sum_roundings_ + (compute_.fp32_dst ? 0 : block_keys_ / kTileSide),
          .block_keys = block_keys_,
          .output = work_.q_format};
}

std::optional<Array> AttentionPlan::output(tensix::Chip& chip) const { return read_output(OutputAudit(chip, false)); }

std::optional<Check> AttentionPlan::check(tensix::Chip& chip) const {
  const OutputAudit audit(chip, true);
  const Array result = read_output(audit);
  const AttentionReference reference = reference_attention(work_, precision());
  if (const auto row = first_non_finite_row(result, reference.output)) audit.report_non_finite("the output of " + *row);
  return compare_attention(work_, result, reference);
}

}  // namespace attnsim
