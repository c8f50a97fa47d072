// Feeds one attention descriptor after another: Q, the constants, then the cache a block of K and of V at a time.
#include "attnsim/resident_decode/queue_loop.h"
#include "dataflow_api.h"

namespace {

constexpr uint32_t kTileBytes = 2048;

uint64_t operand(const volatile uint32_t* parameters, uint32_t coord_word, uint32_t base_word) {
  const uint32_t coord = parameters[coord_word];
  return get_noc_addr(fta_coord_x(coord), fta_coord_y(coord), parameters[base_word]);
}

class Reader {
 public:
  Reader(ftq_context& context, const volatile uint32_t* parameters, const fta_shape& shape)
      : context_(context),
        parameters_(parameters),
        shape_(shape),
        page_tiles_(parameters[kAttnPageTiles] * shape.dim_tiles) {}

  void read_all() {
    fill(kAttnCbQ, shape_.dim_tiles, [&](uint32_t target) { read_queries(target); });
    fill(kAttnCbConst, kAttnCbConstPages, [&](uint32_t target) { read_constants(target); });
    const uint64_t keys = operand(parameters_, kAttnKCoord, kAttnKBase);
    const uint64_t values = operand(parameters_, kAttnVCoord, kAttnVBase);
    const uint32_t tiles = shape_.block_tiles * shape_.dim_tiles;
    for (uint32_t block = 0; block < shape_.blocks; ++block) {
      fill(kAttnCbK, tiles, [&](uint32_t target) { read_block(keys, block * tiles, tiles, target); });
      fill(kAttnCbV, tiles, [&](uint32_t target) { read_block(values, block * tiles, tiles, target); });
    }
  }

 private:
  /// A drain still pushes, but issues nothing that could be in flight when the kernel returns.
  template <typename Read>
  void fill(uint32_t cb, uint32_t pages, Read read) {
    ftq_cb_reserve_back_stoppable(&context_, cb, pages, kWaitStoppable);
    if (!context_.aborting) read(get_write_ptr(cb));
    cb_push_back(cb, pages);
  }

  /// A chunk's activation tiles already have a query in each row. A decode step has one row in each head's tiles,
  /// and DRAM cannot deliver so little, so whole tiles are staged and the rows gathered in L1.
  void read_queries(uint32_t target) const {
    const bool packs = !fta_is_chunk(&shape_);
    const uint32_t staging = packs ? get_write_ptr(kAttnCbQStage) : target;
    noc_async_read(operand(parameters_, kAttnQCoord, kAttnQBase), staging,
                   shape_.q_rows * shape_.dim_tiles * kTileBytes);
    noc_async_read_barrier();
    for (uint32_t tile = 0; packs && tile < shape_.q_rows * shape_.dim_tiles; ++tile) {
      const uint32_t head = tile / shape_.dim_tiles;
      const uint32_t packed = target + tile % shape_.dim_tiles * kTileBytes;
      for (uint32_t half = 0; half < 2; ++half) {
        const uint32_t from = staging + tile * kTileBytes + fta_chunk_offset(shape_.query_row, half, kTileBytes);
        fta_copy_words(reinterpret_cast<uint32_t*>(packed + fta_chunk_offset(head, half, kTileBytes)),
                       reinterpret_cast<const uint32_t*>(from), fta_chunk_bytes(kTileBytes) / sizeof(uint32_t));
      }
    }
  }

  void read_constants(uint32_t target) const {
    const uint64_t constants = operand(parameters_, kAttnConstCoord, kAttnConstBase);
    const auto read_tiles = [&](uint32_t tile, uint32_t page, uint32_t count) {
      noc_async_read(constants + tile * kTileBytes, target + page * kTileBytes, count * kTileBytes);
    };
    read_tiles(kAttnConstScalerTile, kAttnCbConstScaler, 2);
    read_tiles(fta_tail_slot_source_tile(&shape_), kAttnCbConstTailMask, 1);
    read_tiles(kAttnConstMaskTile, kAttnCbConstDeadMask, 1);
    if (page_tiles_ != 0) {
      const uint32_t pages = (shape_.padded_tiles * shape_.dim_tiles + page_tiles_ - 1) / page_tiles_;
      noc_async_read(operand(parameters_, kAttnConstCoord, kAttnTableBase), get_write_ptr(kAttnCbPageTable),
                     pages * sizeof(uint32_t));
    }
    noc_async_read_barrier();
  }

  /// One transaction for each page that the block touches, and one barrier; or one of both for every tile.
  void read_block(uint64_t cache, uint32_t first, uint32_t tiles, uint32_t target) const {
    const auto* page_table = reinterpret_cast<const uint32_t*>(get_write_ptr(kAttnCbPageTable));
    const uint32_t tile_bytes = get_tile_size(kAttnCbK);
    const bool by_tile = (shape_.flags & kAttnFlagReadByTile) != 0;
    for (uint32_t done = 0; done < tiles;) {
      uint32_t stored = first + done;
      uint32_t run = by_tile ? 1 : tiles - done;
      if (page_tiles_ != 0) {
        const uint32_t within = stored % page_tiles_;
        stored = page_table[stored / page_tiles_] * page_tiles_ + within;
        run = std::min(run, page_tiles_ - within);
      }
      noc_async_read(cache + stored * tile_bytes, target + done * tile_bytes, run * tile_bytes);
      done += run;
      if (by_tile || done == tiles) noc_async_read_barrier();
    }
  }

  ftq_context& context_;
  const volatile uint32_t* parameters_;
  const fta_shape& shape_;
  uint32_t page_tiles_;
};

}  // namespace

void kernel_main() {
  ftq_context context;
  serve_queue(
      context,
      [&](const volatile uint32_t* parameters, const fta_shape& shape) {
        Reader(context, parameters, shape).read_all();
      },
      [&] { context.control[kFieldTail] = context.cursor; });
  context.control[kFieldError] = context.error;
  context.control[kFieldState] = kStateExit;
}
