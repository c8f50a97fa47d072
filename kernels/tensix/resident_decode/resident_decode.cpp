// The host plan of resident_decode: kernels that stay on their cores and serve attention descriptors from a queue.
#include <fmt/core.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/text/text.h"
#include "kernels/tensix/common/attention/attention_plan.h"
#include "kernels/tensix/common/contents.h"
#include "kernels/tensix/common/device/runs.h"
#include "kernels/tensix/common/parts.h"
#include "kernels/tensix/resident_decode/operands.h"
#include "kernels/tensix/resident_decode/queue_script.h"
#include "kernels/workloads/attention/cache_size.h"

namespace attnsim {
namespace {

using namespace resident;
using tensix::Buffer;
using tensix::Placement;
using tensix::Unit;

constexpr std::uint32_t kTileBytes = 2048;
constexpr std::uint32_t kMaxDescriptors = 1U << 18;

/// The first buffers of the program. A key and a value buffer for each head follow.
enum BufferIndex : std::size_t { kControl, kRing, kQueries, kConstants, kOutput, kPageTables, kFirstCache };

Workload resident_workload(const TensixPlanContext& context) {
  return Workload::from(context.settings, context.inputs,
                        {.features = {AttentionFeature::kScoreScale},
                         .advice = "kernel=flash_decode has all of attention's variants but fp8"});
}

class ResidentDecode final : public AttentionPlan {
 public:
  explicit ResidentDecode(const TensixPlanContext& context)
      : AttentionPlan(context, resident_workload(context)), chip_(context.chip) {
    Settings& settings = context.settings;
    check_workload();
    tiles_ = query_tiles(work_);
    cores_ = grid_cores(context);
    cores_.resize(std::min(cores_.size(), tiles_.size()));
    dim_tiles_ = ceil_div(work_.head_dim, kTileSide);
    cb_blocks_ = settings.integer("cb_blocks");
    const std::uint32_t fitting =
        std::min(std::clamp(64 / dim_tiles_, 1U, 16U), ceil_div(work_.longest_kv(), kTileSide * cb_blocks_));
    block_tiles_ = settings.integer_or("block_tiles", fitting);
    by_tile_ = settings.choice("kv_read") == "tile";
    const std::uint32_t blocks = blocks_for(work_.longest_kv());
    const std::uint32_t run = attention::blocks_per_run(blocks);
    // A row has one sum, whose like terms tend to round the same way, so those count double.
    sum_roundings_ = 2 * (std::min(blocks, run) + blocks / run + (compute_.fp32_dst ? 0 : block_tiles_)) + 2;
    block_keys_ = block_tiles_ * kTileSide;

    add_circular_buffers(blocks > run);
    add_queue_and_operands();
    add_caches();
    assign_addresses(chip_, program);
    add_kernels(context);
    script_queues(program, cores_, deal_descriptors(), queue(), settings.list("queue"));
    for (const std::string& word : settings.list("queue")) {
      if (has_idle_operand(word))
        settings.warn(fmt::format("the queue step {} takes no number, and is done once", printable(word)));
    }
    if (!by_tile_ && work_.page_size == 0 && work_.kv_format == DataFormat::kBf16 && settings.list("queue").empty())
      family = "foundry_attention";
    memory = memory_of_cache(work_, context.chip.dram.bank_bytes * context.chip.dram.banks);
    description =
        fmt::format("{}\n{} on {}; blocks of {} tiles, {} in a buffer, read by {}; {}, {}-bit Dst", work_.describe(),
                    counted(tiles_.size(), "descriptor"), counted(cores_.size(), "core"), block_tiles_, cb_blocks_,
                    by_tile_ ? "tile" : "block", name_of(compute_.fidelity), compute_.fp32_dst ? 32 : 16);
  }

  void inspect(tensix::Chip& chip) const override {
    for (const tensix::CoreCoord core : cores_) {
      for (const std::uint32_t field : {kFieldEarlierError, kFieldError}) report_refusal(chip, core, field);
    }
  }

 private:
  void check_workload() const {
    if (work_.window != 0 || work_.v_head_dim != work_.head_dim) {
      throw NotModelled(
          "resident_decode has no sliding window and no separate v_head_dim; kernel=flash_decode has both");
    }
    if (work_.longest_q() > kTileSide) {
      throw InputError(fmt::format("resident_decode takes a q_len of up to 32, not {}; kernel=flash_prefill takes more",
                                   work_.longest_q()));
    }
    if (work_.batch * (work_.longest_q() > 1 ? work_.heads : work_.kv_heads) > kMaxDescriptors) {
      throw InputError(fmt::format("this shape needs more than the limit of {} descriptors", kMaxDescriptors));
    }
    // Laying such a cache out, only to refuse it, would take seconds.
    std::uint64_t bytes = 0;
    for (const std::uint64_t keys : work_.kv_len)
      bytes += keys / kTileSide * 2 * work_.kv_heads * ceil_div(work_.head_dim, kTileSide) *
               TileFormat{work_.kv_format}.bytes();
    if (const std::uint64_t dram = std::uint64_t{chip_.dram.bank_bytes} * chip_.dram.banks; bytes > dram)
      throw InputError(fmt::format("the cache does not fit in DRAM: it needs {} MiB of {}", bytes >> 20U, dram >> 20U));
  }

  /// A descriptor must leave the buffers' pointers where it found them, so it reads whole laps.
  std::uint32_t blocks_for(std::uint32_t keys) const {
    return round_up(ceil_div(keys, kTileSide * block_tiles_), cb_blocks_);
  }
  std::uint32_t pages_for(std::uint32_t keys) const {
    return work_.page_size == 0
               ? 0
               : ceil_div<std::uint64_t>(std::uint64_t{blocks_for(keys)} * block_tiles_ * kTileSide, work_.page_size);
  }
  std::uint32_t table_bytes() const { return round_up(std::max(pages_for(work_.longest_kv()), 1U) * 4, 64); }
  QueueAddresses queue() const { return {program.buffers[kControl].address, program.buffers[kRing].address}; }

  void add_circular_buffers(bool has_runs) {
    const auto add = [&](std::uint32_t index, const char* name, std::uint64_t pages,
                         DataFormat format = DataFormat::kBf16) {
      add_tile_buffer(program, cores_, index, name, pages, {format});
    };
    const std::uint64_t lap_tiles = std::uint64_t{cb_blocks_} * block_tiles_;
    add(kAttnCbQ, "q", dim_tiles_);
    add(kAttnCbK, "k", lap_tiles * dim_tiles_, work_.kv_format);
    add(kAttnCbV, "v", lap_tiles * dim_tiles_, work_.kv_format);
    add(kAttnCbConst, "constants", kAttnCbConstPages);
    const bool packs_queries = std::ranges::count(tiles_, false, &QueryTile::is_chunk) > 0;
    if (packs_queries) add(kAttnCbQStage, "q_staging", std::min(work_.group(), kTileSide) * dim_tiles_);
    if (work_.page_size != 0)
      program.circular_buffers.push_back(
          {kAttnCbPageTable, "page_table", cores_, 1, table_bytes(), {DataFormat::kUint32}});
    add(kAttnCbScaledQ, "scaled_q", dim_tiles_);
    add(kAttnCbScores, "scores", block_tiles_);
    add(kAttnCbWeights, "weights", block_tiles_);
    add(kAttnCbMaximum, "maximum", 2);
    add(kAttnCbCorrection, "correction", 1);
    add(kAttnCbSum, "sum", 2);
    add(kAttnCbPartial, "partial", 2 * dim_tiles_);
    if (has_runs) add(kAttnCbTotal, "total", 2 * (dim_tiles_ + 2));
    add(kAttnCbOut, "out", dim_tiles_);
  }

  void add_to_bank(std::string name, std::uint32_t bank, std::uint64_t pages, std::uint32_t page_bytes,
                   std::shared_ptr<const Content> content) {
    const bool read_only = content != nullptr;
    program.buffers.push_back({std::move(name),
                               Placement::kDramBank,
                               bank % chip_.dram.banks,
                               {},
                               pages,
                               page_bytes,
                               std::move(content),
                               read_only});
  }

  /// The banks are those of Foundry's measured run.
  void add_queue_and_operands() {
    const auto zeros = std::make_shared<Zeros>();
    program.buffers.push_back({"queue_control", Placement::kL1, 0, cores_, 1, kControlWords * 4, zeros});
    program.buffers.push_back({"queue_ring", Placement::kL1, 0, cores_, kRingSlots, sizeof(Descriptor), zeros});
    std::uint64_t head_tiles = 0;
    for (const QueryTile& tile : tiles_) head_tiles += tile.heads;
    add_to_bank("queries", 2, head_tiles * dim_tiles_, kTileBytes, activations(work_, tiles_));
    add_to_bank("constants", 2, kAttnConstTiles, kTileBytes, constants(work_.scale()));
    add_to_bank("output", 5, tiles_.size() * dim_tiles_, kTileBytes, nullptr);
    std::vector<std::uint32_t> tables;
    for (std::uint32_t sequence = 0; sequence < work_.batch; ++sequence) {
      const std::vector<std::uint32_t> table = table_of(sequence);
      tables.insert(tables.end(), table.begin(), table.end());
      tables.resize((sequence + 1) * table_bytes() / 4);
    }
    add_to_bank("page_tables", 2, work_.batch, table_bytes(), word_content(tables));
  }

  std::vector<std::uint32_t> table_of(std::uint32_t sequence) const {
    return shuffled_pages(pages_for(work_.kv_len[sequence]), work_.seed * work_.batch + sequence);
  }

  void add_caches() {
    for (std::uint32_t sequence = 0; sequence < work_.batch; ++sequence) {
      const std::vector<std::uint32_t> table = table_of(sequence);
      const std::uint64_t rows = table.empty() ? std::uint64_t{blocks_for(work_.kv_len[sequence])} * block_tiles_
                                               : table.size() * work_.page_size / kTileSide;
      for (std::uint32_t head = 0; head < work_.kv_heads; ++head) {
        const std::uint32_t bank = 3 + sequence * work_.kv_heads + head;
        const std::uint32_t bytes = TileFormat{work_.kv_format}.bytes();
        add_to_bank(fmt::format("keys[{}][{}]", sequence, head), bank, rows * dim_tiles_, bytes,
                    cache(work_, work_.key, sequence, head, table));
        add_to_bank(fmt::format("values[{}][{}]", sequence, head), bank + 1, rows * dim_tiles_, bytes,
                    cache(work_, work_.value, sequence, head, table));
      }
    }
  }

  void add_kernels(const TensixPlanContext& context) {
    const std::vector<std::vector<std::uint32_t>> arguments(cores_.size(),
                                                            {queue().control, queue().ring, kRingSlots, 0});
    const auto on = [&](Unit unit) {
      return tensix::KernelSpec{.first_unit = unit, .cores = cores_, .arguments = arguments, .compute = compute_};
    };
    add_part(context, program, "resident_decode", "reader", on(Unit::kBrisc),
             {kAttnCbQ, kAttnCbK, kAttnCbV, kAttnCbConst, kAttnCbQStage, kTileBytes, kWaitStoppable});
    add_part(context, program, "resident_decode", "compute", on(Unit::kTrisc0));
    add_part(context, program, "resident_decode", "writer", on(Unit::kNcrisc));
  }

  Descriptor describe(std::size_t index, std::uint64_t first_head_tile) const {
    const QueryTile& tile = tiles_[index];
    Descriptor descriptor = {kOpAttention};
    const auto parameters = std::span(descriptor).subspan(kDescParameters);
    const auto point = [&](std::uint32_t coord_word, std::size_t buffer_index, std::uint64_t page) {
      const Buffer& buffer = program.buffers[buffer_index];
      const tensix::Node node = chip_.dram.endpoints.at(buffer_index == kOutput ? 1 : 0)[buffer.bank];
      parameters[coord_word] = node.x | node.y << 16;
      parameters[coord_word + 1] = locate_page(chip_, buffer, page).second;
    };
    const std::size_t keys = kFirstCache + 2 * (tile.sequence * work_.kv_heads + tile.first_head / work_.group());
    point(kAttnQCoord, kQueries, first_head_tile * dim_tiles_);
    point(kAttnKCoord, keys, 0);
    point(kAttnVCoord, keys + 1, 0);
    point(kAttnConstCoord, kConstants, 0);
    point(kAttnOutCoord, kOutput, index * dim_tiles_);
    parameters[kAttnQRows] = tile.heads;
    parameters[kAttnDimTiles] = dim_tiles_;
    parameters[kAttnBlockTiles] = block_tiles_;
    parameters[kAttnBlocks] = blocks_for(tile.keys);
    parameters[kAttnKvPositions] = tile.keys;
    parameters[kAttnQueryRow] = tile.first_row;
    parameters[kAttnPositions] = tile.queries;
    if (tile.is_chunk) parameters[kAttnFlags] = work_.causal ? kAttnFlagChunk | kAttnFlagCausal : kAttnFlagChunk;
    if (by_tile_) parameters[kAttnFlags] |= kAttnFlagReadByTile;
    parameters[kAttnPageTiles] = work_.page_size / kTileSide;
    parameters[kAttnTableBase] = locate_page(chip_, program.buffers[kPageTables], tile.sequence).second;
    return descriptor;
  }

  std::vector<std::vector<Descriptor>> deal_descriptors() const {
    std::vector<std::vector<Descriptor>> work(cores_.size());
    std::uint64_t head_tiles = 0;
    for (std::size_t index = 0; index < tiles_.size(); head_tiles += tiles_[index++].heads) {
      work[index % cores_.size()].push_back(describe(index, head_tiles));
    }
    return work;
  }

  OutputRow output_row(std::uint32_t sequence, std::uint32_t head, std::uint32_t query) const override {
    const auto start = [](const QueryTile& tile) {
      return std::tuple(tile.sequence, tile.first_head, tile.first_query);
    };
    const auto tile = std::ranges::upper_bound(tiles_, std::tuple(sequence, head, query), {}, start) - 1;
    const std::uint32_t row = tile->is_chunk ? tile->first_row + query - tile->first_query : head - tile->first_head;
    return {&program.buffers[kOutput], static_cast<std::uint64_t>(tile - tiles_.begin()) * dim_tiles_, row};
  }

  void report_refusal(tensix::Chip& chip, tensix::CoreCoord core, std::uint32_t field) const {
    tensix::ChipMemory& l1 = chip.memory(chip_.index_of(core));
    const std::uint32_t error = l1.bytes.load(queue().field(field)).value;
    if (error == kErrNone) return;
    constexpr std::array<std::string_view, 6> kReasons = {
        "an unknown error",  "a control block that is not set up",
        "an unknown opcode", "a shape that the staged buffers cannot serve",
        "the host's stop",   "an idle timeout"};
    const std::string_view reason = kReasons.at(error < kReasons.size() ? error : 0);
    const Access* write = l1.log.last_write(queue().field(field));
    const Origin origin = write != nullptr ? Origin{write->stamp.agent, write->site} : Origin{};
    if (field == kFieldEarlierError) {
      return chip.world().advise(FindingKind::kRefused, origin, [&] {
        return Diagnosis{.message =
                             fmt::format("a descriptor was refused for {}; the host withdrew it and resumed", reason)};
      });
    }
    chip.world().raise(FindingKind::kRefused, origin, [&] {
      return Diagnosis{.message = fmt::format("the kernels returned at descriptor {}, because of {}",
                                              l1.bytes.load(queue().field(kFieldCompletedCount)).value, reason),
                       .cure = "mend or withdraw the descriptor, and resume",
                       .consequence = true};
    });
  }

  const tensix::ChipSpec& chip_;
  std::vector<QueryTile> tiles_;
  tensix::Cores cores_;
  std::uint32_t dim_tiles_ = 0;
  std::uint32_t block_tiles_ = 0;
  std::uint32_t cb_blocks_ = 0;
  bool by_tile_ = false;
};

}  // namespace

Kernel resident_decode_tensix_kernel() {
  using namespace keys;
  const std::vector<Key> own = {
      tuning("block_tiles", integer(1, 1 << 16), "",
             "Tiles of 32 keys in a block; 16 by default, fewer for wide heads or short caches"),
      tuning("cb_blocks", integer(1, 1024), "2", "Blocks in the K buffer, and in the V buffer"),
      tuning("kv_read", one_of({"block", "tile"}), "block", "What one transaction and its barrier read"),
      option("queue", list(), "",
             "What the host submits first: attention, nop, stop, opcode:N, oversized, delay:N, abort, resume, idle")};
  return {.name = "resident_decode",
          .summary = "Flash decode by resident kernels: a descriptor for each KV head, a transaction for each block",
          .keys = joined({attention_keys(), tensix_keys("HiFi4", "true"), own}),
          .planner = Planner::of<ResidentDecode>(),
          .is_default = true};
}

}  // namespace attnsim
