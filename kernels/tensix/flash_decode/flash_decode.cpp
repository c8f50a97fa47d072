#include "kernels/tensix/flash_decode/flash_decode.h"

#include <fmt/core.h>

#include <bit>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text/text.h"
#include "kernels/tensix/common/contents.h"

namespace attnsim {
namespace {

constexpr std::uint32_t kMaxUnits = 1U << 20;

}  // namespace

FlashDecode::FlashDecode(const TensixPlanContext& context, const WorkloadDefaults& defaults)
    : FlashPlan(context, defaults), heads_{work_.group(), work_.kv_heads} {
  if (work_.longest_q() > 1) {
    throw InputError(
        fmt::format("flash_decode takes a q_len of 1, not {}; kernel=flash_prefill takes more", work_.longest_q()));
  }
  if (units() > kMaxUnits)
    throw InputError("batch", fmt::format("batch times kv_heads is above the limit of {}", kMaxUnits));
  if (work_.causal && work_.heads <= kFaceSide) query_format_.rows = kFaceSide;
  shape_.queries_in_l1 = context.settings.choice("q_memory") == "l1" ? 1 : 0;
  choose_split(context.settings.integer("max_cores_per_head"));
  for (std::uint32_t unit = 0; unit < units(); ++unit) deal(unit);
  settle_jobs(ceil_div(units(), units_per_core_) * cores_per_unit_);
  add_tree();
  build(context, "flash_decode", {std::uint64_t{work_.batch} * heads_.tile_rows(), 1, queries()}, true);
  if (is_like_measured_runs(context.settings)) family = "sdpa_decode";
  description = fmt::format("{}\n{}, up to {} to a head; {}", work_.describe(), counted(cores_.size(), "core"),
                            widest_tree_, describe_settings());
}

/// A unit is one KV head of one sequence, with up to 32 of its query heads.
std::uint32_t FlashDecode::units() const { return work_.batch * heads_.slices() * work_.kv_heads; }

/// As tt-metal does: every sequence, or slice of one, gets equally many cores, and they get equally many heads.
void FlashDecode::choose_split(std::uint32_t max_cores_per_head) {
  const auto cores = static_cast<std::uint32_t>(cores_.size());
  cores_per_unit_ = std::clamp(cores / units(), 1U, max_cores_per_head);
  const std::uint32_t cores_per_sequence = cores / (work_.batch * heads_.slices());
  if (cores_per_sequence == 0) {
    units_per_core_ = ceil_div(units(), cores);
    return;
  }
  units_per_core_ = ceil_div(work_.kv_heads, cores_per_sequence);
  while (work_.kv_heads % units_per_core_ != 0) ++units_per_core_;
}

/// With the queries in L1 the roots come first, where the queries lie.
std::size_t FlashDecode::core_of(std::uint32_t unit, std::uint32_t member) const {
  const std::uint32_t team = unit / units_per_core_;
  if (shape_.queries_in_l1 == 0) return team * cores_per_unit_ + member;
  return member == 0 ? team : units() + team * (cores_per_unit_ - 1) + member - 1;
}

/// The root has the last blocks. Spare blocks go to the members with the first ones, which merge least.
void FlashDecode::deal(std::uint32_t unit) {
  const std::uint32_t kv_head = unit % work_.kv_heads;
  const std::uint32_t skipped_heads = unit / work_.kv_heads % heads_.slices() * kTileSide;
  const std::uint32_t sequence = unit / work_.kv_heads / heads_.slices();
  flash::Job whole = job_for(sequence, kv_head, 0, 1);
  const auto [tile_row, row] = heads_.place(kv_head * heads_.group + skipped_heads);
  whole.query_row = sequence * heads_.tile_rows() + tile_row;
  whole.first_head = row;
  whole.heads = std::min(heads_.group - skipped_heads, kTileSide);
  whole.end_tile = round_up(whole.end_tile, shape_.block_tiles);

  const std::uint32_t members = std::min(cores_per_unit_, whole.blocks);
  widest_tree_ = std::max(widest_tree_, members);
  for (std::uint32_t member = 0; member < members; ++member) {
    const std::uint32_t run = members - 1 - member;
    const std::uint32_t spare = whole.blocks % members;
    flash::Job job = whole;
    job.first_block += run * (whole.blocks / members) + std::min(run, spare);
    job.blocks = whole.blocks / members + (run < spare ? 1 : 0);
    job.round = std::countr_zero(member);
    if (member != 0) job.to = node_of(core_of(unit, member - (1U << job.round)));
    while (job.children < job.round && member + (1U << job.children) < members) ++job.children;
    jobs_[core_of(unit, member)].push_back(job);
  }
}

void FlashDecode::add_tree() {
  const std::uint32_t rounds = std::bit_width(widest_tree_ - 1);
  if (rounds == 0) return;
  const std::uint32_t pages = shape_.value_tiles + 2;
  add_scratch(flash::kIncoming, "incoming", pages);
  add_scratch(flash::kOutgoing, "outgoing", pages);
  add_semaphores(rounds);
  program.buffers.push_back({.name = "inbox",
                             .placement = tensix::Placement::kL1,
                             .cores = cores_,
                             .pages = rounds,
                             .page_bytes = pages * query_format_.bytes()});
  sum_roundings_ += 3 * rounds;
}

std::shared_ptr<const Content> FlashDecode::queries() const {
  return tile_content(
      query_format_, [query = work_.query, heads = heads_, width = shape_.dim_tiles](std::uint64_t index, Tile& tile) {
        const std::uint64_t tile_row = index / width;
        for (std::uint32_t head = 0; head < heads.group * heads.kv_heads; ++head) {
          const auto [its_tile_row, row] = heads.place(head);
          if (its_tile_row != tile_row % heads.tile_rows()) continue;
          query.read(tile_row / heads.tile_rows(), head, 0, index % width * kTileSide, {&tile.at(row, 0), kTileSide});
        }
      });
}

AttentionPlan::OutputRow FlashDecode::output_row(std::uint32_t sequence, std::uint32_t head,
                                                 std::uint32_t /*query*/) const {
  const auto [tile_row, row] = heads_.place(head);
  return output_at(std::uint64_t{sequence} * heads_.tile_rows() + tile_row, row);
}

std::vector<Key> flash_decode_keys() {
  using namespace keys;
  return joined(
      {flash_keys(),
       {tuning("max_cores_per_head", integer(1, 1 << 16), "16", "The most cores that share one KV head's keys"),
        storage(
            "q_memory", one_of({"dram", "l1"}), "dram",
            "Where the queries lie. With l1, each row of tiles is on one core, and the roots are the first cores")}});
}

Kernel flash_decode_tensix_kernel() {
  return {"flash_decode", "Flash decode on the whole chip: a head's keys are split over cores, which merge in a tree",
          flash_decode_keys(), Planner::of<FlashDecode>()};
}

}  // namespace attnsim
