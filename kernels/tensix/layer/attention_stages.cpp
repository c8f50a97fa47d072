#include "kernels/tensix/layer/attention_stages.h"

#include <cmath>

#include "kernels/tensix/common/contents.h"
#include "kernels/tensix/gemm/tiled_matrix.h"

namespace attnsim {
namespace {

using tensix::Buffer;
using tensix::Program;
using tensix::Unit;

/// A product with it turns each pair of columns (a, b) into (-b, a).
Buffer swap_tile() {
  const auto fill = [](std::uint64_t /*index*/, Tile& tile) {
    for (std::uint32_t even = 0; even < kTileSide; even += 2) {
      tile.at(even + 1, even) = -1;
      tile.at(even, even + 1) = 1;
    }
  };
  return {.name = "rope.swap", .pages = 1, .page_bytes = TileFormat{}.bytes(), .content = tile_content({}, fill)};
}

/// Rows that no stage writes are computed on, so they must be finite.
Buffer zeroed(Buffer buffer) {
  buffer.content = std::make_shared<Zeros>();
  return buffer;
}

/// Copies a row of consecutive tiles, of which a page of the buffer may hold several.
void take_tile_rows(const OutputAudit& audit, const Buffer& buffer, TileFormat format, std::uint64_t first_tile,
                    std::uint32_t row, std::span<float> values) {
  const tensix::ChipSpec& chip = audit.spec();
  const std::uint32_t together = buffer.page_bytes / format.bytes();
  for (std::uint64_t tile = first_tile; !values.empty(); ++tile) {
    const auto [memory, address] = locate_page(chip, buffer, tile / together);
    const Buffer page = {.name = buffer.name,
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

AttentionStages::AttentionStages(const LayerWorkload& layer, const FlashDecode& flash)
    : layer_(layer),
      work_(layer.attention),
      flash_(flash),
      heads_{flash.layout().of_sequence(0), work_.batch, tiles_for(work_.head_dim), tiles_for(work_.v_head_dim),
             flash.query_format().bytes()} {}

Activation AttentionStages::add_to(StageList& stages, const Activation& projected) const {
  add_append(stages, add_rope(stages, projected));
  Program attention = flash_.program;
  attention.name = layer_stage::kAttention;
  for (Buffer& buffer : attention.buffers) {
    if (buffer.name == "queries") buffer.content = nullptr;
  }
  stages.add(std::move(attention));
  return add_merge(stages);
}

/// The host gathers a row for each sequence's position.
Buffer AttentionStages::angle_table(std::string name, double (*function)(double)) const {
  const auto read = [&layer = layer_, function](std::uint32_t sequence, std::uint32_t column, std::span<float> values) {
    for (float& value : values) {
      const bool is_live = sequence < layer.attention.batch && column < layer.attention.head_dim;
      value = is_live ? static_cast<float>(function(layer.rope_angle(sequence, column / 2))) : 0;
      ++column;
    }
  };
  return tiled_buffer(std::move(name), {work_.batch, work_.head_dim, read});
}

Buffer AttentionStages::add_rope(StageList& stages, const Activation& projected) const {
  const Buffer cosines = stages.place(angle_table("rope.cosines", [](double angle) { return std::cos(angle); }));
  const Buffer sines = stages.place(angle_table("rope.sines", [](double angle) { return std::sin(angle); }));
  const Buffer swap = stages.place(swap_tile());
  const Buffer queries = zeroed(*flash_.find_buffer("queries"));
  Buffer new_rows = stages.place({.name = "rope.new_rows",
                                  .pages = std::uint64_t{stages.tile_rows()} * heads_.cache_columns(),
                                  .page_bytes = TileFormat{work_.kv_format}.bytes()});
  tensix::KernelSpec kernel = stages.deal(projected.buffer.pages);
  Program& stage = stages.begin(layer_stage::kRope, {projected.buffer, cosines, sines, swap}, {queries, new_rows});
  add_tile_buffer(stage, kernel.cores, layer::kFirst, "input", 2);
  add_tile_buffer(stage, kernel.cores, layer::kSecond, "cosines", 2);
  add_tile_buffer(stage, kernel.cores, layer::kThird, "sines", 2);
  add_tile_buffer(stage, kernel.cores, layer::kConstant, "swap", 1);
  add_tile_buffer(stage, kernel.cores, layer::kScratch, "swapped", 1);
  add_tile_buffer(stage, kernel.cores, layer::kOut, "queries", 2);
  add_tile_buffer(stage, kernel.cores, layer::kCacheOut, "new_rows", 2, {work_.kv_format});
  const layer::Rope arguments = {heads_,       projected.buffer.address, cosines.address, sines.address,
                                 swap.address, queries.address,          new_rows.address};
  stages.finish(std::move(kernel), arguments,
                {{"reader_rope", Unit::kNcrisc}, {"compute_rope", Unit::kTrisc0}, {"writer_rope", Unit::kBrisc}});
  return new_rows;
}

void AttentionStages::add_append(StageList& stages, const Buffer& new_rows) const {
  std::vector<std::uint32_t> last = work_.kv_len;
  for (std::uint32_t& position : last) --position;
  const Buffer positions = stages.place(
      {.name = "positions", .pages = work_.batch, .page_bytes = sizeof(std::uint32_t), .content = word_content(last)});
  const Buffer& keys = *flash_.find_buffer("keys");
  const Buffer& values = *flash_.find_buffer("values");
  const Buffer* tables = flash_.find_buffer("page_tables");
  std::vector<Buffer> reads = {new_rows, positions};
  if (tables != nullptr) reads.push_back(*tables);

  tensix::KernelSpec kernel = stages.deal(std::uint64_t{2} * work_.batch * work_.kv_heads);
  Program& stage = stages.begin(layer_stage::kAppend, reads, {keys, values});
  const std::uint32_t width = std::max(heads_.dim_tiles, heads_.value_tiles);
  add_tile_buffer(stage, kernel.cores, layer::kFirst, "new_rows", width, {work_.kv_format});
  add_tile_buffer(stage, kernel.cores, layer::kSecond, "cache_tiles", width, {work_.kv_format});
  stage.circular_buffers.push_back(
      {layer::kScratch, "lookup", kernel.cores, 1, layer::kLookupBytes, {DataFormat::kUint32}});
  const layer::Append arguments = {.heads = heads_,
                                   .keys = {keys.address, keys.page_bytes},
                                   .values = {values.address, values.page_bytes},
                                   .new_rows_address = new_rows.address,
                                   .positions_address = positions.address,
                                   .table_address = tables != nullptr ? tables->address : 0,
                                   .table_bytes = tables != nullptr ? tables->page_bytes : 0,
                                   .page_tiles = flash_.cache().page_tiles(),
                                   .exponent_bytes = is_block_format(work_.kv_format) ? kTileValues / kFaceSide : 0};
  stages.finish(std::move(kernel), arguments, {{"append", Unit::kNcrisc}});
}

Activation AttentionStages::add_merge(StageList& stages) const {
  const Buffer& output = *flash_.find_buffer("output");
  Activation merged = stages.place_activation("merge_heads.result", work_.heads * heads_.value_tiles);
  tensix::KernelSpec kernel = stages.deal(std::uint64_t{work_.batch} * heads_.value_tiles);
  Program& stage = stages.begin("merge_heads", {output}, {zeroed(merged.buffer)});
  add_tile_buffer(stage, kernel.cores, layer::kFirst, "heads", 1, flash_.query_format());
  stages.finish(std::move(kernel), layer::Merge{heads_, output.address, merged.buffer.address},
                {{"writer_merge", Unit::kBrisc}});
  return merged;
}

Array AttentionStages::read_queries(const OutputAudit& audit) const {
  Array rows = zeros(work_.batch, std::size_t{work_.heads} * work_.head_dim);
  for (std::uint32_t sequence = 0; sequence < work_.batch; ++sequence) {
    for (std::uint32_t head = 0; head < work_.heads; ++head) {
      const auto [tile_row, row] = heads_.layout.place(head);
      take_tile_rows(audit, *flash_.find_buffer("queries"), flash_.query_format(),
                     (std::uint64_t{sequence} * heads_.layout.tile_rows() + tile_row) * heads_.dim_tiles, row,
                     row_of(rows, sequence).subspan(head * work_.head_dim, work_.head_dim));
    }
  }
  return rows;
}

Array AttentionStages::read_appended(const OutputAudit& audit, std::string_view half) const {
  const std::uint32_t width = half == "keys" ? work_.head_dim : work_.v_head_dim;
  Array rows = zeros(work_.batch, std::size_t{work_.kv_heads} * width);
  for (std::uint32_t sequence = 0; sequence < work_.batch; ++sequence) {
    const std::uint32_t position = work_.kv_len[sequence] - 1;
    for (std::uint32_t head = 0; head < work_.kv_heads; ++head) {
      take_tile_rows(audit, *flash_.find_buffer(half), {work_.kv_format},
                     flash_.cache().tile_row_of(sequence, head, position) * tiles_for(width), position % kTileSide,
                     row_of(rows, sequence).subspan(head * width, width));
    }
  }
  return rows;
}

}  // namespace attnsim
