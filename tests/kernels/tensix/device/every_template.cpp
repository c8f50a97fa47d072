// Instantiates every template of the device API, in its old and new forms. It is compiled, never run.
#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <tuple>

#include "api/debug/dprint.h"

#ifdef COMPILE_FOR_TRISC
#include "api/compute/common.h"
#define REDUCE_OP PoolType::MAX
#define REDUCE_DIM ReduceDim::REDUCE_ROW
#include "api/compute/reduce.h"
#else
#include "api/dataflow/noc.h"
#endif

namespace {

#ifndef ATTNSIM_BUILTIN  // As the linter builds it, nothing is known at compile time.
static_assert(get_compile_time_arg_val(0) == 2 && get_named_compile_time_arg_val("depth") == 7);
static_assert(get_tile_size(tt::CBIndex::c_0) == 1088 && get_dataformat(0) == DataFormat::Bfp8_b);
static_assert(get_tile_size(tt::CB::c_out0) == 1024 && get_tile_hw(16) == 512 && get_tile_size(5) == 0);
#endif

const uint32_t kConstructed = get_common_arg_val<uint32_t>(0);

void use_library(uint32_t n) {
  DeviceZoneScopedN("library");
  DeviceTimestampedData("n", n);
  WAYPOINT("LIB");
  ASSERT(n != kConstructed);
  static std::array<uint32_t, 64> words;
  std::memset(words.data(), 1, n);
  std::memmove(words.data(), &words.at(n), n);
  const auto [low, high] = std::tuple(std::min(n, words[1]), std::optional(n).value());
  DPRINT << "text" << 'c' << HEX() << low << DEC() << SETW(4) << -1 << BF16(high) << F32(get_arg_val<float>(1) / 3)
         << (uint64_t{n} << 32) / low << tt::c_1 << words.data() << 0.5 << true << ENDL();
  DPRINT_MATH(DPRINT << n << ENDL());
  DPRINT_DATA0({ DPRINT << n << ENDL(); });
  tt::data_movement::common::print_bf16_pages(n, 32, 1);
}

#ifdef COMPILE_FOR_TRISC

void use_matrix_unit(uint32_t n) {
  reconfig_data_format(0, 1);
  reconfig_data_format<true>(0, 1, 2, n);
  unpack_reconfig_data_format(0, 1);
  unpack_reconfig_data_format_srca(0, 1);
  unpack_reconfig_data_format_srcb(0);
  pack_reconfig_data_format(0, n);
  init_bcast<EltwiseBinaryType::ELWADD, BroadcastType::ROW>(0, 1);
  add_tiles_bcast<BroadcastType::ROW>(0, 1, n, n, 0);
  sub_tiles_bcast<BroadcastType::COL>(0, 1, n, n, 0);
  mul_tiles_bcast<BroadcastType::SCALAR>(0, 1, n, n, 0);
  reduce_init(0, 1, 16);
  reduce_init<PoolType::SUM, ReduceDim::REDUCE_COL>(0, 1, 16);
  reduce_init<true>(0, 1);
  reduce_init_delta<false>(0, 1, 16);
  reduce_tile(0, 1, n, 0, 0);
  reduce_revert_delta<REDUCE_DIM>(16);
  reduce_block_max_row_init<4>();
  reduce_block_max_row<4>(0, 1, n, 0);
  reduce_block_max_row_uninit();
  tilize_block(0, n, 16);
  untilize_block(0, n, 16);
  pack_untilize_init<4>(0, 16);
  pack_untilize_init_short<4>(0, 16);
  pack_untilize_block<4, 8>(0, n, 16, 1);
  pack_untilize_dest_init<4>(16);
  pack_untilize_dest<4>(16);
  pack_tile<true>(0, 16, read_tile_value(0, 0, n));
  PACK((llk_pack_reconfig_l1_acc(1)));
}

void use_vector_unit(uint32_t n) {
  exp_tile_init<true, true, 0x3F000000>();
  exp_tile<false, false, true, true>(n, VectorMode::C, 0x3F00);
  exp_packthread_tile_init();
  exp_packthread_tile(n);
  recip_tile_init<false>();
  recip_tile(n, static_cast<int>(VectorMode::R));
  log_tile_init();
  log_tile(n);
  sqrt_tile_init();
  sqrt_tile(n);
  rsqrt_tile_init();
  rsqrt_tile<true>(n);
  sigmoid_tile_init();
  sigmoid_tile<VectorMode::C, true>(n);
  silu_tile_init();
  silu_tile(n);
  tanh_tile_init();
  tanh_tile(n);
}

#else

template <typename Generator>
void use_pages(uint32_t n, const Generator& pages) {
  noc_async_read_tile(n, pages, n);
  noc_async_write_tile(n, pages, n);
  noc_async_write_page<Generator, true, true>(n, pages, n, 16, 32, 1);
  noc_async_read(get_noc_addr(n, pages), n, n);
}

void use_generators(uint32_t n) {
  const InterleavedAddrGen<true> plain = {.bank_base_address = n, .page_size = n};
  const InterleavedAddrGenFast<false> fast = {.bank_base_address = n, .page_size = n, .data_format = get_dataformat(n)};
  const InterleavedPow2AddrGenFast<true> small = {.bank_base_address = n, .log_base_2_of_page_size = n};
  use_pages(n, plain);
  use_pages(n, fast);
  use_pages(n, small);
  use_pages(n, InterleavedPow2AddrGen<false>{n, n});
  use_pages(n, TensorAccessor(TensorAccessorArgs<0>(), n, n));
  plain.noc_async_read_page(n, n);
  fast.noc_async_read_tile(n, n);
  fast.noc_async_write_tile(n, n);
  small.noc_async_read_page(n, n);
  small.noc_async_read_partial_page(n, n, n, n);
  small.noc_async_write_page(n, n, n);
}

void use_transfers(uint32_t n) {
  const uint64_t remote = get_noc_addr_from_bank_id<true>(n, n) + get_noc_addr(n, 1);
  const uint64_t group = get_noc_multicast_addr(my_x[0], my_y[0], n, n, get_semaphore(0));
  noc_async_read_one_packet(remote, n, n);
  noc_async_write_one_packet(n, remote, n);
  noc_async_write_multicast(n, group, n, n, true, 1);
  noc_async_write_multicast_one_packet(n, group, n, n, true, false, 1);
  noc_semaphore_set_multicast(n, group, n, false, false);
  noc_semaphore_set_multicast_loopback_src(n, group, n);
  noc_semaphore_inc<true>(remote, 1);
  noc_inline_dw_write<InlineWriteDst::L1>(remote, n);
  noc_inline_dw_write<false, true>(remote, n);
  noc_inline_dw_write_set_state<false, true>(remote, n, 0xF, write_at_cmd_buf);
  noc_inline_dw_write_with_state<true>(n, n);
  noc_async_read_one_packet_set_state<true>(remote, n, 2);
  noc_async_read_one_packet_with_state(n, n);
  noc_async_read_with_state(n, n, n);
  noc_async_read_one_packet_with_state_with_trid(n, n, n);
  noc_async_read_one_packet_with_state_with_trid<true>(n, n, n, 3);
  noc_async_write_one_packet_set_state(remote, n);
  noc_async_write_one_packet_with_state<true>(n, n);
  noc_async_write_one_packet_with_trid(n, remote, n, 3);
  noc_async_write_one_packet_with_trid_set_state(remote);
  noc_async_write_one_packet_with_trid_with_state(n, n, n, 3);
}

void use_objects(uint32_t n) {
  using experimental::Noc;
  const Noc noc(noc_index);
  const experimental::UnicastEndpoint core;
  const experimental::AllocatorBank<experimental::AllocatorBankType::DRAM> bank;
  const experimental::CircularBuffer buffer(0);
  noc.async_read(bank, core, n, {.bank_id = n, .addr = n}, {.addr = n});
  noc.async_write(buffer, TensorAccessor(TensorAccessorArgs<0>(), n, n), n, {}, {.page_id = n});
  noc.async_write_multicast<Noc::McastMode::INCLUDE_SRC>(core, {}, n, n, {.addr = n}, {.noc_x_end = n, .addr = n});
  noc.set_async_read_state(core, n, {.noc_x = n, .noc_y = n, .addr = n});
  noc.async_read_with_state(core, buffer, n, {.addr = n}, {.offset_bytes = n});
  noc.set_async_write_state(bank, n, {.bank_id = n});
  noc.async_write_with_state(core, bank, n, {.addr = n}, {.addr = n});
  const experimental::Semaphore semaphore(n);
  semaphore.up(1);
  semaphore.up(noc, n, n, 1);
  semaphore.wait(2);
  semaphore.down(1);
  semaphore.set_multicast(noc, n, n, n, n, 1);
}

#endif

}  // namespace

void kernel_main() {
  const auto n = get_arg_val<uint32_t>(0);
  use_library(n);
#ifdef COMPILE_FOR_TRISC
  use_matrix_unit(n);
  use_vector_unit(n);
#else
  use_generators(n);
  use_transfers(n);
  use_objects(n);
#endif
}
