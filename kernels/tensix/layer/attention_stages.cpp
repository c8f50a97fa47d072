#include "kernels/tensix/layer/attention_stages.h"

#include <algorithm>
#include <utility>

#include "kernels/tensix/layer/job_stage.h"
#include "models/tensix/program/layout.h"

namespace attnsim {
namespace {

/// The user's own reader and writer expect the queries and the output in DRAM, as when flash_decode runs alone.
void settle_flash_buffers(StageList& stages, tensix::Program& flash) {
  Settings& settings = stages.context().settings;
  const bool has_own_movers = settings.has("reader") || settings.has("writer");
  for (tensix::Buffer& buffer : flash.buffers) {
    if (buffer.name != "queries" && buffer.name != "output") continue;
    buffer.content = nullptr;
    buffer = has_own_movers ? stages.place_in_dram(buffer) : stages.place_near(buffer);
  }
  stages.make_room_in(flash);
}

/// Copies a row of consecutive tiles of the cache, of which a page may hold several.
void take_cache_row(const OutputAudit& audit, const tensix::Buffer& buffer, TileFormat format, std::uint64_t first_tile,
                    std::uint32_t row, std::span<float> values) {
  const tensix::ChipSpec& chip = audit.spec();
  const std::uint32_t together = buffer.page_bytes / format.bytes();
  for (std::uint64_t tile = first_tile; !values.empty(); ++tile) {
    const auto [memory, address] = locate_page(chip, buffer, tile / together);
    const tensix::Buffer page = {.name = buffer.name,
                                 .placement = tensix::Placement::kDramBank,
                                 .bank = memory - chip.core_count(),
                                 .pages = together,
                                 .page_bytes = format.bytes(),
                                 .address = static_cast<std::uint32_t>(address)};
    const std::span<float> part = values.first(std::min<std::size_t>(values.size(), kTileSide));
    audit.take_row(page, tile % together, audit.read_tile(page, tile % together, format), row, part);
    values = values.subspan(part.size());
  }
}

}  // namespace

AttentionStages::AttentionStages(StageList& stages, const Workload& work)
    : stages_(stages),
      work_(work),
      flash_(stages.context(), work, [&stages](tensix::Program& flash) { settle_flash_buffers(stages, flash); }) {
  stages.reserve(flash_.program);
  for (std::uint32_t sequence = 0; sequence < work.batch; ++sequence) {
    for (std::uint32_t query = 0; query < work.q_len[sequence]; ++query)
      tokens_.push_back({sequence, query, work.kv_len[sequence] - work.q_len[sequence] + query});
  }
}

std::uint32_t AttentionStages::cache_tile(const Token& token, std::uint32_t head, std::uint32_t head_tiles) const {
  return flash_.cache().tile_row_of(token.sequence, head, token.position) * head_tiles;
}

/// A job takes the tokens of one sequence that share their tiles in the input and in the cache. Jobs that change the
/// same tiles of the cache are one unit, and so take turns.
void AttentionStages::add_append(const std::string& name, const TiledActivation& keys,
                                 const std::optional<TiledActivation>& values) {
  const std::uint32_t widest = std::max(keys.head_tiles(), values ? values->head_tiles() : 0);
  JobStage stage(stages_, name, "copy");
  stage.writer = "writer_append";
  stage.out_format = {work_.kv_format};
  stage.input(layer::kFirst, "new_rows", widest);
  stage.scratch(layer::kScratch, "cache_tiles", widest, stage.out_format);
  stage.set_parameters(layer::AppendParameters{is_block_format(work_.kv_format) ? layer::kLinesInTile : 0});

  std::vector<TileJobs> units;
  const auto add_half = [&](const TiledActivation& input, std::string_view half) {
    const std::uint32_t source = stage.reads(input.buffer);
    const std::uint32_t cache = stage.writes(*flash_.find_buffer(half));
    const std::uint32_t tiles = input.head_tiles();
    for (std::uint32_t head = 0; head < work_.kv_heads; ++head) {
      for (std::uint32_t row = 0; row < tokens_.size();) {
        const Token& token = tokens_[row];
        const std::uint32_t count = std::min({work_.q_len[token.sequence] - token.query, kTileSide - row % kTileSide,
                                              kTileSide - token.position % kTileSide});
        TileJob job = {.inputs = {{{source, input.page(row / kTileSide, head * tiles), tiles}}}, .columns = tiles};
        job.store({cache, cache_tile(token, head, tiles)}, row % kTileSide, token.position % kTileSide, count);
        if (token.query == 0 || token.position % kTileSide == 0) units.emplace_back();
        units.back().push_back(std::move(job));
        row += count;
      }
    }
  };
  add_half(keys, "keys");
  if (values) add_half(*values, "values");
  stage.run_units(std::move(units));
}

std::vector<RowMove> AttentionStages::head_moves(const TiledActivation& activation) const {
  const std::uint32_t tiles = activation.head_tiles();
  std::vector<RowMove> moves;
  for (std::uint32_t row = 0; row < tokens_.size(); ++row) {
    for (std::uint32_t head = 0; head < work_.heads; ++head) {
      const auto place = flash_.place_of(tokens_[row].sequence, head, tokens_[row].query);
      moves.push_back({.from = {activation.page(row / kTileSide, head * tiles), row % kTileSide},
                       .to = {static_cast<std::uint32_t>(place.tile_row * tiles), place.row},
                       .tiles = tiles});
    }
  }
  return moves;
}

TiledActivation AttentionStages::add_attention(const std::string& name, const TiledActivation& queries,
                                               const ops::Activation& result) {
  move_rows(stages_, "split_heads", {queries.buffer}, *flash_.find_buffer("queries"), head_moves(queries));
  tensix::Program attention = flash_.program;
  attention.name = name;
  stages_.add(std::move(attention));

  TiledActivation merged = stages_.place_result(result);
  std::vector<RowMove> moves = head_moves(merged);
  for (RowMove& move : moves) std::swap(move.from, move.to);
  move_rows(stages_, "merge_heads", {*flash_.find_buffer("output")}, merged.buffer, std::move(moves));
  return merged;
}

Array AttentionStages::read_appended(const OutputAudit& audit, std::string_view half) const {
  const tensix::Buffer* cache = flash_.find_buffer(half);
  if (cache == nullptr) return {};
  const std::uint32_t width = half == "keys" ? work_.head_dim : work_.v_head_dim;
  Array rows = zeros(tokens_.size(), std::size_t{work_.kv_heads} * width);
  for (std::uint32_t row = 0; row < tokens_.size(); ++row) {
    for (std::uint32_t head = 0; head < work_.kv_heads; ++head) {
      take_cache_row(audit, *cache, {work_.kv_format}, cache_tile(tokens_[row], head, tiles_for(width)),
                     tokens_[row].position % kTileSide, row_of(rows, row).subspan(head * width, width));
    }
  }
  return rows;
}

}  // namespace attnsim
