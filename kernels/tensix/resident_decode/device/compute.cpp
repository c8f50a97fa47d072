// Attention for one tile of queries, block by block with an online softmax.
#include "attnsim/common/online_softmax.h"
#include "attnsim/common/runs.h"
#include "attnsim/compute_extras.h"
#include "attnsim/resident_decode/queue_loop.h"
#include "compute_kernel_api.h"
#include "compute_kernel_api/bcast.h"
#include "compute_kernel_api/matmul.h"
#include "compute_kernel_api/tile_move_copy.h"

namespace {

using attention::pack_section;

constexpr attention::SoftmaxBuffers kBuffers = {.scaler = kAttnCbConst,
                                                .scores = kAttnCbScores,
                                                .weights = kAttnCbWeights,
                                                .maximum = kAttnCbMaximum,
                                                .correction = kAttnCbCorrection,
                                                .sum = kAttnCbSum,
                                                .partial = kAttnCbPartial,
                                                .total = kAttnCbTotal};

void wait_for_reader([[maybe_unused]] ftq_context& context, [[maybe_unused]] uint32_t cb,
                     [[maybe_unused]] uint32_t pages) {
  UNPACK((ftq_cb_wait_front_stoppable(&context, cb, pages, kWaitStoppable)));
}

void scale_queries(uint32_t dim_tiles) {
  constexpr uint32_t kScale = attention::multiply_flags(attention::kScalar);
  reconfig_data_format(kAttnCbQ, kAttnCbConst);
  attnsim::elementwise_init(kScale);
  for (uint32_t tile = 0; tile < dim_tiles; ++tile) {
    tile_regs_acquire();
    attnsim::elementwise(kScale, kAttnCbQ, kAttnCbConst, tile, kAttnCbConstScale, 0);
    pack_section(kAttnCbScaledQ, 1);
  }
  cb_pop_front(kAttnCbQ, dim_tiles);
  cb_wait_front(kAttnCbScaledQ, dim_tiles);
}

/// The last live tile of keys, and the padding after it, start from a mask instead of from zero.
void score_block(const fta_shape& shape, uint32_t first_tile) {
  const uint32_t last_live = (shape.kv_positions - 1) / 32;
  for (uint32_t tile = 0; tile < shape.block_tiles; ++tile) {
    const bool masked = first_tile + tile >= last_live;
    tile_regs_acquire();
    if (masked) {
      reconfig_data_format_srca(kAttnCbConst);
      copy_tile_to_dst_init_short(kAttnCbConst);
      copy_tile(kAttnCbConst, first_tile + tile == last_live ? kAttnCbConstTailMask : kAttnCbConstDeadMask, 0);
    }
    if (masked || tile == 0) {
      reconfig_data_format_srca(kAttnCbK);
      mm_init_short(kAttnCbScaledQ, kAttnCbK, true);
    }
    for (uint32_t dim = 0; dim < shape.dim_tiles; ++dim)
      matmul_tiles(kAttnCbScaledQ, kAttnCbK, dim, tile * shape.dim_tiles + dim, 0);
    pack_section(kAttnCbScores, 1);
  }
}

/// A drain runs the same operations on stale pages, so the three threads never have to agree on where it began.
void attend(ftq_context& context, const fta_shape& shape) {
  const uint32_t block_pages = shape.block_tiles * shape.dim_tiles;
  wait_for_reader(context, kAttnCbQ, shape.dim_tiles);
  wait_for_reader(context, kAttnCbConst, kAttnCbConstPages);
  scale_queries(shape.dim_tiles);
  attention::OnlineSoftmax softmax(kBuffers, shape.dim_tiles, ATTNSIM_VECTOR_POLYNOMIAL);
  const uint32_t run = attention::blocks_per_run(shape.blocks);
  for (uint32_t block = 0; block < shape.blocks; ++block) {
    if (block != 0 && (block & (run - 1)) == 0) softmax.end_run();
    wait_for_reader(context, kAttnCbK, block_pages);
    score_block(shape, block * shape.block_tiles);
    cb_pop_front(kAttnCbK, block_pages);
    softmax.weigh(shape.block_tiles);
    wait_for_reader(context, kAttnCbV, block_pages);
    softmax.accumulate(kAttnCbV, shape.block_tiles);
    cb_pop_front(kAttnCbV, block_pages);
  }
  PACK((ftq_cb_reserve_back_stoppable(&context, kAttnCbOut, shape.dim_tiles, kWaitStoppable)));
  softmax.finish_into_reserved(kAttnCbOut);
  cb_pop_front(kAttnCbScaledQ, shape.dim_tiles);
  cb_pop_front(kAttnCbConst, kAttnCbConstPages);
}

}  // namespace

// Only the unpack thread watches the queue. It tells the others each descriptor's address, and 0 at the end.
void kernel_main() {
  compute_kernel_hw_startup(kAttnCbQ, kAttnCbConst, kAttnCbOut);
  ftq_context context;
#ifdef TRISC_UNPACK
  const auto announce = [](const volatile uint32_t* parameters) {
    ATTNSIM_TRAP2(ATTNSIM_MAILBOX_WRITE, 1, reinterpret_cast<uint32_t>(parameters));
    ATTNSIM_TRAP2(ATTNSIM_MAILBOX_WRITE, 2, reinterpret_cast<uint32_t>(parameters));
  };
  const auto lead = [&](const volatile uint32_t* parameters, const fta_shape& shape) {
    announce(parameters);
    attend(context, shape);
  };
  serve_queue(context, lead, [&] { context.control[kFieldComputed] = context.cursor; });
  announce(nullptr);
#else
  ftq_context_init(&context);
  while (const uint32_t parameters = ATTNSIM_ASK1(ATTNSIM_MAILBOX_READ, 0)) {
    attend(context, fta_decode(reinterpret_cast<const volatile uint32_t*>(parameters)));
  }
#endif
}
