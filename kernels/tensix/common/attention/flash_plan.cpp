#include "kernels/tensix/common/attention/flash_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/tensix/common/contents.h"
#include "kernels/tensix/common/parts.h"
#include "models/tensix/program/layout.h"

namespace attnsim {
namespace {

using tensix::Placement;

/// 128 keys; fewer if the cache is shorter, or if K and V would take over half of L1.
std::uint32_t default_block_tiles(const Workload& work, const TensixPlanContext& context) {
  const std::uint64_t row_bytes =
      std::uint64_t{ceil_div(work.head_dim, kTileSide) + ceil_div(work.v_head_dim, kTileSide)} *
      TileFormat{work.kv_format}.bytes() * context.settings.integer("cb_blocks");
  const std::uint32_t wanted = std::min(4U, std::bit_ceil(ceil_div(work.longest_kv(), kTileSide)));
  return std::clamp<std::uint64_t>(std::bit_floor(context.chip.l1_bytes / 2 / row_bytes), 1, wanted);
}

/// What multiplies a score as the kernels store it.
float score_unit(const Workload& work) { return work.soft_cap != 0 ? work.soft_cap : work.scale(); }

flash::Shape shape_of(const Workload& work, const TensixPlanContext& context) {
  Settings& settings = context.settings;
  return {.dim_tiles = ceil_div(work.head_dim, kTileSide),
          .value_tiles = ceil_div(work.v_head_dim, kTileSide),
          .block_tiles = settings.integer_or("block_tiles", default_block_tiles(work, context)),
          .rows = 1,
          .group_rows = 1,
          .dst_tiles = context.chip.engines.dst_tiles / (settings.flag("fp32_dst") ? 4 : 2),
          .scale_bits = std::bit_cast<std::uint32_t>(score_unit(work)),
          .exp_approx = settings.flag("exp_approx") ? 1U : 0U,
          .windowed = work.window != 0 || work.chunk != 0 ? 1U : 0U,
          .kv_heads = work.kv_heads,
          .page_tiles = work.page_size / kTileSide,
          .values_are_keys = work.v_is_k ? 1U : 0U};
}

AttentionFeatures flash_features() {
  return {AttentionFeature::kScoreScale, AttentionFeature::kSoftCap,       AttentionFeature::kSinks,
          AttentionFeature::kChunk,      AttentionFeature::kValuesAreKeys, AttentionFeature::kPageTable};
}

Workload accepted(Workload work) {
  refuse_unimplemented(work, flash_features());
  return work;
}

}  // namespace

Workload flash_workload(const TensixPlanContext& context, WorkloadDefaults defaults) {
  defaults.features = flash_features();
  return Workload::from(context.settings, context.inputs, defaults);
}

std::vector<Key> flash_keys() {
  using namespace keys;
  const std::vector<Key> own = {
      tuning("block_tiles", integer(1, 4096), "",
             "Tiles of 32 keys in a block; 4 by default, fewer for wide heads or short caches"),
      tuning("cb_blocks", integer(1, 1024), "2", "Blocks in the K buffer, and in the V buffer"),
      tuning("kv_read", one_of({"tile", "block"}), "tile",
             "tile: interleaved tiles, a few to a barrier; block: a transaction for a block or page"),
      storage("exp_approx", flag(), "false",
              "Use the approximate exp for the softmax's corrections; the scores always take it")};
  return joined({attention_keys(), tensix_keys("HiFi2", "false"), own});
}

FlashPlan::FlashPlan(const TensixPlanContext& context, Workload work)
    : AttentionPlan(context, accepted(std::move(work))),
      chip_(context.chip),
      shape_(shape_of(work_, context)),
      cache_(work_, chip_, shape_.block_tiles, context.settings.choice("kv_read") == "block"),
      cores_(grid_cores(context)),
      jobs_(cores_.size()),
      cb_blocks_(context.settings.integer("cb_blocks")) {
  shape_.run_tiles = cache_.run_tiles();
  if (shape_.dst_tiles < 2) throw InputError("the flash kernels need a Dst section of at least two tiles");
}

flash::Job FlashPlan::job_for(std::uint32_t sequence, std::uint32_t kv_head, std::uint32_t first_query,
                              std::uint32_t queries) const {
  const auto [first_key, end_key] = work_.visible_keys(sequence, first_query);
  const std::uint32_t end_tile = ceil_div(work_.visible_keys(sequence, first_query + queries - 1).second, kTileSide);
  const std::uint32_t first_block = first_key / kTileSide / shape_.block_tiles;
  const std::int64_t own_end = std::int64_t{work_.kv_len[sequence]} - work_.q_len[sequence] + first_query + 1;
  return {.sequence = sequence,
          .cache_head = cache_.head_key(sequence, kv_head),
          .first_block = first_block,
          .blocks = ceil_div(end_tile, shape_.block_tiles) - first_block,
          .end_tile = end_tile,
          .start_key = static_cast<std::int32_t>(work_.window == 0 ? first_key : own_end - work_.window),
          .end_key = static_cast<std::int32_t>(end_key),
          .from = flash::kNoCore,
          .to = flash::kNoCore};
}

std::uint32_t FlashPlan::node_of(std::size_t core) const { return packed_node(chip_, cores_[core]); }

void FlashPlan::settle_jobs(std::uint32_t readers) {
  // tt-metal's rule: all readers together keep about 512 tiles of 1,152 bytes in flight.
  shape_.barrier_bytes = 512 / readers * 1152;
  tensix::Cores busy;
  for (std::size_t core = 0; core < cores_.size(); ++core) {
    if (!jobs_[core].empty()) busy.push_back(cores_[core]);
    // In decode a sloping edge also depends on where the tokens lie in the tile.
    const bool slopes_by_token = !job_extras_.empty() && work_.longest_q() > 1;
    const auto masks_of = [&](std::size_t index) {
      const flash::Job& job = jobs_[core][index];
      return std::tuple(job.start_key & 31, job.end_key & 31, slopes_by_token ? job.first_head : 0,
                        slopes_by_token ? job_extras_[core][index].earlier_rows : 0);
    };
    for (std::size_t index = 0; index < jobs_[core].size(); ++index) {
      flash::Job& job = jobs_[core][index];
      job.new_queries = index == 0 || jobs_[core][index - 1].query_row != job.query_row ? 1 : 0;
      job.new_masks = index == 0 || masks_of(index - 1) != masks_of(index) ? 1 : 0;
      job.new_sequence = index == 0 || jobs_[core][index - 1].sequence != job.sequence ? 1 : 0;
      most_blocks_ = std::max(most_blocks_, job.blocks);
    }
  }
  cores_ = std::move(busy);
  std::erase_if(jobs_, [](const std::vector<flash::Job>& jobs) { return jobs.empty(); });
  std::erase_if(job_extras_, [](const std::vector<flash::JobExtras>& extras) { return extras.empty(); });
  // Each block rounds its own product and then the running sum. The packer adds up a block's weights tile by tile.
  sum_roundings_ =
      std::min(most_blocks_, flash::kBlocksPerRun) + 3 * (most_blocks_ / flash::kBlocksPerRun) + shape_.block_tiles + 2;
  block_keys_ = shape_.block_tiles * kTileSide;
  has_wide_scores_ = shape_.wide_scores != 0;
}

void FlashPlan::add_scratch(flash::Cb index, std::string name, std::uint64_t pages) {
  add_tile_buffer(program, cores_, index, std::move(name), pages, {DataFormat::kBf16, query_format_.rows});
}

void FlashPlan::add_semaphores(std::uint32_t count) {
  for (std::uint32_t id = 0; id < count; ++id) program.semaphores.push_back({id, cores_, 0});
}

void FlashPlan::add_circular_buffers(std::uint32_t buffered_jobs, bool adds_by_passes) {
  const std::uint64_t rows = shape_.rows;
  const std::uint64_t group = shape_.group_rows;
  const std::uint64_t positions = std::uint64_t{cb_blocks_} * shape_.block_tiles;
  const std::uint64_t two_groups = std::min(rows, 2 * group);
  add_tile_buffer(program, cores_, flash::kQueries, "q", buffered_jobs * rows * shape_.dim_tiles, query_format_);
  add_tile_buffer(program, cores_, flash::kKeys, "k", positions * shape_.dim_tiles, {work_.kv_format});
  add_tile_buffer(program, cores_, flash::kValues, "v", positions * shape_.value_tiles, {work_.kv_format});
  add_tile_buffer(program, cores_, flash::kOnes, "ones", 1);
  add_scratch(flash::kMasks, "masks", flash::kMaskTiles);
  const TileFormat scores = {shape_.wide_scores != 0 ? DataFormat::kFp32 : DataFormat::kBf16, query_format_.rows};
  add_tile_buffer(program, cores_, flash::kScores, "scores", two_groups * shape_.block_tiles, scores);
  add_tile_buffer(program, cores_, flash::kWeights, "weights", rows * shape_.block_tiles, scores);
  add_scratch(flash::kMaximumA, "maximum_a", rows);
  add_scratch(flash::kMaximumB, "maximum_b", rows);
  add_scratch(flash::kSumA, "sum_a", rows);
  add_scratch(flash::kSumB, "sum_b", rows);
  add_scratch(flash::kCorrection, "correction", group);
  add_scratch(flash::kPartial, "partial", (rows + (adds_by_passes ? 0 : group)) * shape_.value_tiles);
  add_tile_buffer(program, cores_, flash::kOut, "out", two_groups * shape_.value_tiles, query_format_);
  const bool stashes = most_blocks_ > flash::kBlocksPerRun;
  if (stashes) add_scratch(flash::kStash, "stash", rows * (shape_.value_tiles + 2));
  if (stashes || adds_by_passes) {
    add_scratch(flash::kRescaled, "rescaled", group * shape_.value_tiles);
    add_scratch(flash::kProduct, "product", group * shape_.value_tiles);
  }
}

void FlashPlan::add_operands(Queries queries) {
  const bool in_l1 = shape_.queries_in_l1 != 0;
  program.buffers.push_back({.name = "queries",
                             .placement = in_l1 ? Placement::kL1Interleaved : Placement::kDramInterleaved,
                             .pages = queries.rows * (in_l1 ? 1 : shape_.dim_tiles),
                             .page_bytes = query_format_.bytes() * (in_l1 ? shape_.dim_tiles : 1),
                             .content = std::move(queries.content),
                             .read_only = true});
  program.buffers.push_back(
      {.name = "output", .pages = queries.rows * shape_.value_tiles, .page_bytes = query_format_.bytes()});
  program.buffers.push_back(cache_.buffer("keys", work_.key));
  if (shape_.values_are_keys == 0) program.buffers.push_back(cache_.buffer("values", work_.value));
  if (shape_.page_tiles == 0) return;
  program.buffers.push_back(cache_.page_tables());
  shape_.table_bytes = program.buffers.back().page_bytes;
  program.circular_buffers.push_back(
      {flash::kPageTable, "page_table", cores_, 1, shape_.table_bytes, {DataFormat::kUint32}});
}

void FlashPlan::add_sinks(const Queries& queries) {
  const TileFormat format = {DataFormat::kBf16, query_format_.rows};
  const auto fill = [sinks = work_.sinks, unit = score_unit(work_), head_at = queries.head_at](std::uint64_t index,
                                                                                               Tile& tile) {
    for (std::uint32_t row = 0; row < kTileSide; ++row) tile.at(row, 0) = sinks[head_at(index, row)] / unit;
  };
  add_scratch(flash::kSinks, "sinks", shape_.group_rows);
  program.buffers.push_back({.name = "sinks",
                             .pages = queries.rows,
                             .page_bytes = format.bytes(),
                             .content = tile_content(format, fill),
                             .read_only = true});
}

void FlashPlan::choose_extended_parts() {
  const auto is_in_l1 = [&](std::string_view name) {
    return std::ranges::find(program.buffers, name, &tensix::Buffer::name)->in_dram() ? 0U : 1U;
  };
  extras_.cap_factor_bits = work_.soft_cap != 0 ? std::bit_cast<std::uint32_t>(work_.scale() / work_.soft_cap) : 0;
  extras_.group = work_.group();
  extras_.query_tiles_in_l1 = shape_.queries_in_l1 == 0 ? is_in_l1("queries") : 0;
  extras_.output_in_l1 = is_in_l1("output");
  if (extras_.query_tiles_in_l1 != 0) extended_parts_.insert("reader");
  if (work_.soft_cap != 0 || !work_.sinks.empty()) extended_parts_.insert("compute");
  if (extras_.output_in_l1 != 0 || !work_.sinks.empty()) extended_parts_.insert("writer");
  if (extended_parts_.empty()) job_extras_.clear();
}

/// A core's extras follow its jobs, in one buffer.
void FlashPlan::add_job_lists() {
  for (std::size_t core = 0; core < cores_.size(); ++core) {
    std::vector<std::uint32_t> words;
    for (const flash::Job& job : jobs_[core]) append_words(words, job);
    for (std::size_t index = 0; !job_extras_.empty() && index < jobs_[core].size(); ++index)
      append_words(words, job_extras_[core][index]);
    program.buffers.push_back({.name = fmt::format("jobs[{}]", cores_[core].name()),
                               .placement = Placement::kL1,
                               .cores = {cores_[core]},
                               .pages = ceil_div(words.size() * sizeof(std::uint32_t), sizeof(flash::Job)),
                               .page_bytes = sizeof(flash::Job),
                               .content = word_content(words),
                               .read_only = true});
  }
}

const tensix::Buffer* FlashPlan::find_buffer(std::string_view name) const {
  const auto found = std::ranges::find(program.buffers, name, &tensix::Buffer::name);
  return found == program.buffers.end() ? nullptr : &*found;
}

void FlashPlan::build(const TensixPlanContext& context, std::string_view folder, Queries queries, bool adds_by_passes,
                      const Settle& settle) {
  add_circular_buffers(queries.buffered_jobs, adds_by_passes);
  if (!work_.sinks.empty()) add_sinks(queries);
  add_operands(std::move(queries));
  if (settle) settle(program);
  choose_extended_parts();
  const std::size_t first_list = program.buffers.size();
  add_job_lists();
  assign_addresses(chip_, program);

  const auto address_of = [&](std::string_view name) {
    const tensix::Buffer* buffer = find_buffer(name);
    return buffer != nullptr ? buffer->address : 0;
  };
  shape_.query_address = address_of("queries");
  shape_.key_address = address_of("keys");
  shape_.value_address = address_of("values");
  shape_.table_address = address_of("page_tables");
  shape_.out_address = address_of("output");
  shape_.inbox_address = address_of("inbox");
  extras_.sink_address = address_of("sinks");

  tensix::KernelSpec kernel = {.cores = cores_, .compute = compute_};
  append_words(kernel.common_arguments, shape_);
  if (!extended_parts_.empty()) append_words(kernel.common_arguments, extras_);
  for (std::size_t core = 0; core < cores_.size(); ++core) {
    const std::uint32_t list = program.buffers[first_list + core].address;
    const auto count = static_cast<std::uint32_t>(jobs_[core].size());
    kernel.arguments.push_back({list, count});
    if (!job_extras_.empty()) kernel.arguments.back().push_back(list + count * sizeof(flash::Job));
  }
  add_usual_parts(context, program, folder, kernel, extended_parts_);
}

AttentionPlan::OutputRow FlashPlan::output_at(std::uint64_t tile_row, std::uint32_t row) const {
  return {find_buffer("output"), tile_row * shape_.value_tiles, row, query_format_};
}

bool FlashPlan::is_like_measured_runs(Settings& settings) const {
  return work_.is_uniform() && settings.choice("kv_read") == "tile";
}

std::string FlashPlan::describe_settings() const {
  return fmt::format("blocks of {} tiles, {} in a buffer, read by {}; {}, {}-bit Dst", shape_.block_tiles, cb_blocks_,
                     shape_.run_tiles == 0 ? "tile" : "block", name_of(compute_.fidelity), compute_.fp32_dst ? 32 : 16);
}

}  // namespace attnsim
