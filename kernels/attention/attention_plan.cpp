#include "kernels/attention/attention_plan.h"

#include <fmt/core.h>

#include <cmath>

#include "kernels/attention/comparison.h"
#include "kernels/attention/mask.h"
#include "kernels/attention/reference.h"
#include "kernels/plan/parts.h"
#include "models/common/arithmetic.h"
#include "models/common/error.h"

namespace attnsim {

AttentionPlan::AttentionPlan(const PlanContext& context)
    : work_(Workload::from(context.settings, context.inputs)), compute_(compute_config(context.settings)) {
  if (work_.left_pad != 0) throw NotModelled("the Tensix kernels do not model left_pad");
  if (Mask::is_wanted(context.settings))
    throw NotModelled("the Tensix kernels take no mask; use causal, window or a list of lengths");
  if (work_.page_size % kTileSide != 0)
    throw InputError(fmt::format("page_size must be a multiple of 32, not {}", work_.page_size));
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

double AttentionPlan::tolerance() const {
  constexpr double kBase = 0.02;
  constexpr double kLoFi = 0.12;
  constexpr double kPerRounding = 0.003;
  return std::max(compute_.fidelity == Fidelity::kLoFi ? kLoFi : kBase, kPerRounding * std::sqrt(accumulation_steps_));
}

std::optional<Array> AttentionPlan::output(tensix::Chip& chip) const { return read_output(OutputAudit(chip, false)); }

std::optional<Check> AttentionPlan::check(tensix::Chip& chip) const {
  const OutputAudit audit(chip, true);
  const ErrorTally tally = compare_attention(work_, read_output(audit), reference_attention(work_), tolerance());
  if (tally.first_non_finite()) audit.report_non_finite("the output of " + *tally.first_non_finite());
  Check check = tally.result();
  constexpr std::uint32_t kManyRoundings = 200;
  if (!check.passed && !tally.first_non_finite() && accumulation_steps_ > kManyRoundings) {
    check.detail += fmt::format(". The running sums are rounded to bf16 {} times, and stop growing; take larger blocks",
                                accumulation_steps_);
  }
  return check;
}

}  // namespace attnsim
