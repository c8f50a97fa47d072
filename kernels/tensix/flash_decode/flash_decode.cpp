#include "kernels/tensix/flash_decode/flash_decode.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "base/arithmetic.h"
#include "base/text/text.h"
#include "kernels/tensix/common/contents.h"
#include "kernels/tensix/flash_decode/teams.h"
#include "kernels/workloads/attention/cache_size.h"

namespace attnsim {

FlashDecode::FlashDecode(const TensixPlanContext& context) : FlashDecode(context, flash_workload(context), {}, true) {}

FlashDecode::FlashDecode(const TensixPlanContext& context, Workload work, const Settle& settle)
    : FlashDecode(context, std::move(work), settle, false) {}

FlashDecode::FlashDecode(const TensixPlanContext& context, Workload work, const Settle& settle, bool is_alone)
    : FlashPlan(context, std::move(work)), layout_(work_) {
  Settings& settings = context.settings;
  const bool has_one_token = work_.longest_q() == 1;
  if (work_.causal && std::uint64_t{work_.heads} * work_.longest_q() <= kFaceSide) query_format_.rows = kFaceSide;
  shape_.queries_in_l1 = is_alone && settings.choice("q_memory") == "l1" ? 1 : 0;
  shape_.start_slope = !has_one_token && work_.window != 0 ? 1 : 0;
  shape_.end_slope = !has_one_token && work_.causal ? 1 : 0;

  job_extras_.resize(cores_.size());
  const std::uint32_t most_splits = settings.integer("max_cores_per_head");
  const auto most_sharers = std::min<std::uint32_t>(
      settings.integer_or("max_kv_sharers", is_alone && has_one_token ? 1 : UINT32_MAX), cores_.size());
  const bool is_even = has_one_token && (most_sharers == 1 || work_.group() <= kTileSide);
  settle_jobs(is_even ? deal_evenly(most_splits) : deal_to_teams(most_splits, most_sharers));
  add_tree();
  if (longest_chain_ > 1) extended_parts_.insert("reader");
  if (!has_one_token) extended_parts_.insert("writer");
  build(context, "flash_decode", queries(), true, settle);

  if (is_even && is_like_measured_runs(settings)) family = "sdpa_decode";
  memory = memory_of_cache(work_, context.chip.dram.bank_bytes * context.chip.dram.banks);
  description = fmt::format(
      "{}\n{}, up to {} to a head{}; {}", work_.describe(), counted(cores_.size(), "core"), widest_tree_,
      longest_chain_ > 1 ? fmt::format("'s keys and {} to its queries", longest_chain_) : "", describe_settings());
}

std::vector<FlashDecode::Slice> FlashDecode::slices_of(std::uint32_t sequence, std::uint32_t kv_head,
                                                       std::uint32_t first_token, std::uint32_t end_token) const {
  const std::uint32_t group = work_.group();
  const std::uint32_t all_rows = group * work_.q_len[sequence];
  const bool is_alone_in_tiles = work_.kv_heads == 1 || all_rows > kFaceSide;
  std::vector<Slice> slices;
  for (std::uint32_t row = first_token * group, end = 0; row < end_token * group; row = end) {
    end = std::min(round_up(row + 1, kTileSide), end_token * group);
    flash::Job job = job_for(sequence, kv_head, row / group, (end - 1) / group - row / group + 1);
    const QueryLayout::Place place = place_of(sequence, kv_head * group + row % group, row / group);
    job.query_row = place.tile_row;
    job.first_head = place.row;
    job.heads = end - row;
    job.end_tile = round_up(job.end_tile, shape_.block_tiles);
    const bool is_whole = row % kTileSide == 0 && (end % kTileSide == 0 || end == all_rows);
    slices.push_back({job, {flash::kNoCore, row % group, is_alone_in_tiles && is_whole ? 1U : 0U}});
  }
  return slices;
}

/// Tokens of different chunks see no key in common, so they are in different chains.
std::vector<FlashDecode::Chain> FlashDecode::chains_of(std::uint32_t most_sharers) const {
  std::vector<Chain> chains;
  for (std::uint32_t unit = 0; unit < work_.batch * work_.kv_heads; ++unit) {
    const std::uint32_t sequence = unit / work_.kv_heads;
    for (std::uint32_t token = 0, end = 0; token < work_.q_len[sequence]; token = end) {
      end = work_.end_of_chunk(sequence, token);
      const std::vector<Slice> slices = slices_of(sequence, unit % work_.kv_heads, token, end);
      const auto count = ceil_div<std::size_t>(slices.size(), most_sharers);
      for (std::size_t i = 0; i < count; ++i)
        chains.emplace_back(slices.begin() + i * slices.size() / count,
                            slices.begin() + (i + 1) * slices.size() / count);
    }
  }
  return chains;
}

/// The root has the last blocks. Spare blocks go to the members with the first ones, which merge least.
template <typename CoreOf>
void FlashDecode::deal_tree(const Slice& slice, std::uint32_t members, CoreOf core_of) {
  const flash::Job& whole = slice.job;
  widest_tree_ = std::max(widest_tree_, members);
  for (std::uint32_t member = 0; member < members; ++member) {
    const std::uint32_t run = members - 1 - member;
    const std::uint32_t spare = whole.blocks % members;
    flash::Job job = whole;
    job.first_block += run * (whole.blocks / members) + std::min(run, spare);
    job.blocks = whole.blocks / members + (run < spare ? 1 : 0);
    job.round = std::countr_zero(member);
    if (member != 0) job.to = node_of(core_of(member - (1U << job.round)));
    while (job.children < job.round && member + (1U << job.children) < members) ++job.children;
    jobs_[core_of(member)].push_back(job);
    job_extras_[core_of(member)].push_back(slice.extras);
  }
}

/// As tt-metal does: every sequence, or slice of one, gets equally many cores, and they get equally many heads. A unit
/// is one KV head of one sequence, with up to 32 of its query heads.
std::uint32_t FlashDecode::deal_evenly(std::uint32_t most_splits) {
  const auto cores = static_cast<std::uint32_t>(cores_.size());
  const std::uint32_t slices = layout_.of_sequence(0).slices();
  const std::uint32_t units = work_.batch * slices * work_.kv_heads;
  const std::uint32_t cores_per_unit = std::clamp(cores / units, 1U, most_splits);
  const std::uint32_t cores_per_sequence = cores / (work_.batch * slices);
  std::uint32_t units_per_core = ceil_div(units, cores);
  if (cores_per_sequence != 0) {
    units_per_core = ceil_div(work_.kv_heads, cores_per_sequence);
    while (work_.kv_heads % units_per_core != 0) ++units_per_core;
  }

  for (std::uint32_t unit = 0; unit < units; ++unit) {
    const Slice slice =
        slices_of(unit / work_.kv_heads / slices, unit % work_.kv_heads, 0, 1)[unit / work_.kv_heads % slices];
    const std::uint32_t team = unit / units_per_core;
    // With the queries in L1 the roots come first, where the queries lie.
    deal_tree(slice, std::min(cores_per_unit, slice.job.blocks), [&](std::uint32_t member) {
      if (shape_.queries_in_l1 == 0) return team * cores_per_unit + member;
      return member == 0 ? team : units + team * (cores_per_unit - 1) + member - 1;
    });
  }
  return ceil_div(units, units_per_core) * cores_per_unit;
}

/// All slices of a chain walk the blocks that any of them sees.
std::uint32_t FlashDecode::deal_to_teams(std::uint32_t most_splits, std::uint32_t most_sharers) {
  std::vector<Chain> chains = chains_of(most_sharers);
  std::vector<TeamWork> work;
  for (Chain& chain : chains) {
    const std::uint32_t first_block = chain.front().job.first_block;
    const std::uint32_t end_tile = chain.back().job.end_tile;
    for (Slice& slice : chain) {
      slice.job.first_block = first_block;
      slice.job.blocks = end_tile / shape_.block_tiles - first_block;
      slice.job.end_tile = end_tile;
    }
    work.push_back({static_cast<std::uint32_t>(chain.size()), chain.front().job.blocks});
    longest_chain_ = std::max(longest_chain_, work.back().sharers);
  }

  for (const Team& team : form_teams(work, cores_.size(), most_splits)) {
    const std::uint32_t sharers = work[team.work].sharers;
    for (std::uint32_t link = 0; link < sharers; ++link) {
      const auto core_of = [&](std::uint32_t member) { return team.first_core + member * sharers + link; };
      deal_tree(chains[team.work][link], team.splits, core_of);
      // Keys travel on NoC 1, which goes left.
      for (std::uint32_t member = 0; member < team.splits && link != 0; ++member) {
        const std::uint32_t core = core_of(member);
        jobs_[core - 1].back().from = node_of(core);
        job_extras_[core].back().next = node_of(core - 1);
      }
    }
  }

  // The readers at work at a time, on average.
  std::uint64_t blocks_read = 0;
  std::uint64_t most_blocks = 1;
  for (const TeamWork& piece : work) blocks_read += piece.blocks;
  for (const std::vector<flash::Job>& jobs : jobs_) {
    std::uint64_t blocks = 0;
    for (const flash::Job& job : jobs) blocks += job.blocks;
    most_blocks = std::max(most_blocks, blocks);
  }
  return ceil_div(blocks_read, most_blocks);
}

void FlashDecode::add_tree() {
  const std::uint32_t rounds = std::bit_width(widest_tree_ - 1);
  extras_.chain_semaphore = rounds;
  add_semaphores(rounds + (longest_chain_ > 1 ? std::uint32_t{flash::kChainSemaphores} : 0U));
  if (rounds == 0) return;
  const std::uint32_t pages = shape_.value_tiles + 2;
  add_scratch(flash::kIncoming, "incoming", pages);
  add_scratch(flash::kOutgoing, "outgoing", pages);
  program.buffers.push_back({.name = "inbox",
                             .placement = tensix::Placement::kL1,
                             .cores = cores_,
                             .pages = rounds,
                             .page_bytes = pages * query_format_.bytes()});
  sum_roundings_ += 3 * rounds;
}

FlashPlan::Queries FlashDecode::queries() const {
  const auto fill = [tensor = work_.query, layout = layout_, width = shape_.dim_tiles](std::uint64_t index,
                                                                                       Tile& tile) {
    for (std::uint32_t row = 0; row < kTileSide; ++row) {
      const auto query = layout.query_at({static_cast<std::uint32_t>(index / width), row});
      if (query)
        tensor.read(query->sequence, query->head, query->token, index % width * kTileSide,
                    {&tile.at(row, 0), kTileSide});
    }
  };
  const auto head_at = [layout = layout_](std::uint32_t tile_row, std::uint32_t row) {
    return layout.query_at({tile_row, row}).value_or(QueryLayout::Query{}).head;
  };
  // A reader that waited for room for its next queries would hold up its whole chain.
  return {layout_.tile_rows(), longest_chain_ > 1 ? 2U : 1U, tile_content(query_format_, fill), head_at};
}

AttentionPlan::OutputRow FlashDecode::output_row(std::uint32_t sequence, std::uint32_t head,
                                                 std::uint32_t query) const {
  const auto [tile_row, row] = place_of(sequence, head, query);
  return output_at(tile_row, row);
}

std::vector<Key> flash_decode_keys() {
  using namespace keys;
  const std::vector<Key> own = {
      tuning("max_cores_per_head", integer(1, 1 << 16), "16",
             "The most cores among which one KV head's keys are split"),
      tuning("max_kv_sharers", integer(1, 1 << 16), "",
             "The most cores, with 32 queries each, that pass one read of a KV head along; all by default, but 1 for "
             "flash_decode with a q_len of 1"),
      storage("q_memory", one_of({"dram", "l1"}), "dram",
              "Where the queries lie. With l1, each row of tiles is on one core, and the roots are the first cores")};
  return joined({flash_keys(), own});
}

Kernel flash_decode_tensix_kernel() {
  return {"flash_decode", "Flash decode on the whole chip: a head's keys are split over cores, which merge in a tree",
          flash_decode_keys(), Planner::of<FlashDecode>()};
}

}  // namespace attnsim
