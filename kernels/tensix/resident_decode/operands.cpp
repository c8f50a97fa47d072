#include "kernels/tensix/resident_decode/operands.h"

#include <cmath>

#include "base/arithmetic.h"
#include "kernels/tensix/common/contents.h"
#include "kernels/tensix/sdk/api/resident/resident_layout.h"

namespace attnsim::resident {
namespace {

constexpr float kMasked = -1e30F;

void add_chunks(const Workload& work, std::uint32_t sequence, std::uint32_t head, std::vector<QueryTile>& tiles) {
  const std::uint32_t q_len = work.q_len[sequence];
  for (std::uint32_t first = 0; first < q_len; first += tiles.back().queries) {
    const std::uint32_t row = work.causal ? (work.kv_len[sequence] - q_len + first) % kTileSide : 0;
    const std::uint32_t queries = std::min(q_len - first, kTileSide - row);
    tiles.push_back(
        {sequence, head, 1, first, queries, row, work.visible_keys(sequence, first + queries - 1).second, true});
  }
}

float constant_value(std::uint64_t tile, std::uint32_t row, std::uint32_t column, float scale) {
  if (tile == kAttnConstScalerTile) return 1;
  if (tile == kAttnConstScaleTile) return scale;
  if (tile == kAttnConstCausalTile) return column <= row ? 0 : kMasked;
  if (tile == kAttnConstMaskTile) return kMasked;
  return tile == kAttnConstTailTiles || column < tile - kAttnConstTailTiles ? 0 : kMasked;
}

}  // namespace

std::vector<QueryTile> query_tiles(const Workload& work) {
  std::vector<QueryTile> tiles;
  for (std::uint32_t sequence = 0; sequence < work.batch; ++sequence) {
    const std::uint32_t keys = work.kv_len[sequence];
    for (std::uint32_t head = 0; head < work.heads; head += tiles.back().heads) {
      if (work.q_len[sequence] > 1) {
        add_chunks(work, sequence, head, tiles);
      } else {
        const std::uint32_t heads = std::min(work.group() - head % work.group(), kTileSide);
        tiles.push_back({sequence, head, heads, 0, 1, (keys - 1) % kTileSide, keys, false});
      }
    }
  }
  return tiles;
}

std::shared_ptr<const Content> activations(const Workload& work, const std::vector<QueryTile>& tiles) {
  std::vector<std::pair<QueryTile, std::uint32_t>> heads;
  for (const QueryTile& tile : tiles) {
    for (std::uint32_t i = 0; i < tile.heads; ++i) heads.emplace_back(tile, tile.first_head + i);
  }
  const std::uint32_t dim_tiles = ceil_div(work.head_dim, kTileSide);
  return tile_content({}, [query = work.query, heads = std::move(heads), dim_tiles](std::uint64_t index, Tile& tile) {
    const auto& [source, head] = heads[index / dim_tiles];
    for (std::uint32_t row = 0; row < kTileSide; ++row) {
      // The other rows hold other tokens' activations.
      const bool live = row - source.first_row < source.queries;
      const std::uint64_t position = live ? source.first_query + row - source.first_row : kTileSide + row;
      query.read(source.sequence, head, position, index % dim_tiles * kTileSide, {&tile.at(row, 0), kTileSide});
    }
  });
}

std::shared_ptr<const Content> cache(const Workload& work, const Tensor& tensor, std::uint32_t sequence,
                                     std::uint32_t kv_head, const std::vector<std::uint32_t>& table) {
  std::vector<std::uint32_t> logical(table.size());
  for (std::uint32_t page = 0; page < table.size(); ++page) logical[table[page]] = page;
  const std::uint32_t dim_tiles = ceil_div(work.head_dim, kTileSide);
  const std::uint32_t page_size = work.page_size;
  const TileFormat format = {work.kv_format};
  return paged_content(format.bytes(), [=, logical = std::move(logical)](std::uint64_t index, std::uint8_t* bytes) {
    std::uint64_t position = index / dim_tiles * kTileSide;
    if (page_size != 0) position = std::uint64_t{logical[position / page_size]} * page_size + position % page_size;
    tensor.store_tile(sequence, kv_head, position, index % dim_tiles, format.data, bytes);
  });
}

std::shared_ptr<const Content> constants(float scale) {
  return tile_content({}, [scale](std::uint64_t index, Tile& tile) {
    for (std::uint32_t i = 0; i < kTileValues; ++i)
      tile.values[i] = constant_value(index, i / kTileSide, i % kTileSide, scale);
  });
}

}  // namespace attnsim::resident
