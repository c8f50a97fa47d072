# Tenstorrent Blackhole p150. Cycles are those of the core clock, which the NoC shares.
#
# Origins: `documented` and `derived` come from tenstorrent/tt-isa-documentation or tt-metal's SoC descriptors;
# `measured` is a published figure from silicon; `fitted` names the table that it was fitted to (docs/accuracy.md);
# `assumed` has no source.
format: 1
name: {value: blackhole, origin: documented}
architecture: {value: blackhole, origin: documented}
clock_mhz: {value: 1350, unit: MHz, origin: documented}

# The grid, in NoC 0 coordinates.
noc_columns: {value: 17, unit: nodes, origin: documented}
noc_rows: {value: 12, unit: nodes, origin: documented}
# The die has Tensix columns 1-7 and 10-16. Since firmware 19.5 two are off, and one more runs the dispatcher.
tensix_columns: {value: 1-7 10-13, unit: x, origin: "documented: 11 columns (tt-metal PR 47015); which ones is assumed"}
tensix_rows: {value: 2-11, unit: y, origin: documented}

l1_bytes: {value: 1572864, unit: B, origin: documented}
# Firmware, mailboxes, arguments and kernel code lie below this.
l1_reserved_bytes: {value: 102400, unit: B, origin: assumed}
l1_alignment: {value: 16, unit: B, origin: documented}
circular_buffers: {value: 64, unit: ids, origin: documented}
# One host read or write of L1 over PCIe.
host_access_ns: {value: 500, unit: ns, origin: assumed}
# From the end of one stage of a program to the start of the next.
launch_ns: {value: 391, unit: ns, origin: "measured: between two operations on Foundry's p150"}

noc_flit_bytes: {value: 64, unit: B, origin: documented}
noc_packet_bytes: {value: 16384, unit: B, origin: documented}
noc_hop_cycles: {value: 9, unit: cycles, origin: documented}
# Into the network, and again out of it.
noc_edge_cycles: {value: 5, unit: cycles, origin: documented}
# What one virtual channel can hold at a router's input. With fewer flits than a hop has cycles, even a lone stream
# slows down with distance.
noc_buffer_flits: {value: 9, unit: flits, origin: "fitted: dram_all_cores, noc_unicast_many"}
# Virtual channels among which a reply may choose at each hop between routers.
noc_reply_channels: {value: 2, unit: channels, origin: documented}
# The pace at which a core's L1 feeds a packet.
noc_write_cycles_per_flit: {value: 1.025, unit: cycles, origin: "fitted: noc_point_to_point"}
noc_reply_cycles_per_flit: {value: 1.035, unit: cycles, origin: "fitted: noc_point_to_point"}
noc_multicast_cycles_per_flit: {value: 1.04, unit: cycles, origin: "fitted: noc_multicast"}
# From a request's arrival at a core to its reply or acknowledgement.
noc_read_service_cycles: {value: 42, unit: cycles, origin: "fitted: noc_point_to_point"}
noc_write_service_cycles: {value: 26, unit: cycles, origin: "fitted: noc_point_to_point"}
# The least time between two read requests that a core begins on.
noc_read_interval_cycles: {value: 11, unit: cycles, origin: "fitted: dram_all_cores, whose cores meet by polling"}
# Read requests that a core works on at once; more wait in the network.
noc_read_queue_requests: {value: 4, unit: requests, origin: "fitted: noc_unicast_many"}
# Reserving a multicast's path, out and back, for each hop to the farthest receiver.
noc_multicast_reserve_hop_cycles: {value: 16.2, unit: cycles, origin: "fitted: noc_multicast"}
# The random wait after a failed reservation is below this, doubled for each failure up to a limit.
noc_multicast_backoff_cycles: {value: 64, unit: cycles, origin: assumed}
noc_multicast_backoff_doublings: {value: 4, unit: doublings, origin: assumed}

dram_banks: {value: 8, unit: banks, origin: documented}
dram_bank_mib: {value: 4096, unit: MiB, origin: documented}
# Where workers reach each bank. Entries past the eighth are the groups' spare nodes, for chips with more banks.
dram_noc0_endpoints:
  value: 0,11 0,2 0,9 0,5 9,11 9,3 9,8 9,6 0,0 9,0 0,3 9,2 0,8 9,9 0,6 9,5
  unit: x,y
  origin: documented
dram_noc1_endpoints:
  value: 0,1 0,10 0,4 0,7 9,1 9,10 9,4 9,7 0,0 9,0 0,3 9,2 0,8 9,9 0,6 9,5
  unit: x,y
  origin: documented
dram_read_alignment: {value: 64, unit: B, origin: documented}
dram_bank_gb_per_s: {value: 64, unit: GB/s, origin: derived}
dram_efficiency: {value: 1.0, unit: of peak, origin: "fitted: dram_one_core"}
# A request holds its bank for its bytes plus the overhead, and for no less than the interval.
dram_request_overhead_ns: {value: 4.5, unit: ns, origin: "fitted: dram_one_core"}
# Added when a request starts in another row of the bank than the one before. The DRAM tables reuse one page.
dram_row_bytes: {value: 2048, unit: B, origin: "assumed: a GDDR6 page"}
dram_row_change_ns: {value: 1.2, unit: ns, origin: "fitted: sdpa_decode, sdpa_prefill"}
dram_read_interval_ns: {value: 14, unit: ns, origin: "fitted: dram_all_cores"}
dram_write_interval_ns: {value: 5.5, unit: ns, origin: "assumed: no measured row is bound by it"}
# A shorter write must read, modify and write back, and has its own interval.
dram_whole_write_bytes: {value: 0, unit: B, origin: "measured: dram_one_core shows no such cost"}
dram_partial_write_interval_ns: {value: 0, unit: ns, origin: "measured: dram_one_core shows no such cost"}
dram_read_latency_ns: {value: 118, unit: ns, origin: "fitted: dram_one_core"}
dram_write_latency_ns: {value: 22, unit: ns, origin: "fitted: dram_one_core"}
# Data that an endpoint holds between the bank and the NoC, and read requests that it works on at once.
dram_buffer_bytes: {value: 16384, unit: B, origin: assumed}
dram_queue_requests: {value: 16, unit: requests, origin: assumed}

# The five RISC-V processors.
mover_ram_bytes: {value: 8192, unit: B, origin: documented}
trisc_ram_bytes: {value: 4096, unit: B, origin: documented}
multiply_cycles: {value: 2, unit: cycles, origin: documented}
multiply_issue_cycles: {value: 1, unit: cycles, origin: documented}
divide_min_cycles: {value: 6, unit: cycles, origin: documented}
divide_max_cycles: {value: 33, unit: cycles, origin: documented}
mispredict_cycles: {value: 5, unit: cycles, origin: documented}
private_load_cycles: {value: 2, unit: cycles, origin: documented}
l1_load_cycles: {value: 8, unit: cycles, origin: documented}
l1_cached_load_cycles: {value: 2, unit: cycles, origin: documented}
l1_cache_lines: {value: 4, unit: lines of 16 B, origin: assumed}
l1_store_cycles: {value: 5, unit: cycles, origin: documented}
l1_merged_store_cycles: {value: 1, unit: cycles, origin: documented}

# Library routines, beyond the instructions that set up their arguments. Transfers pay for each packet.
read_call_cycles: {value: 30, unit: cycles, origin: "fitted: noc_point_to_point"}
read_packet_call_cycles: {value: 17, unit: cycles, origin: "fitted: dram_one_core"}
read_with_state_call_cycles: {value: 28, unit: cycles, origin: "fitted: noc_point_to_point"}
write_call_cycles: {value: 18, unit: cycles, origin: "fitted: noc_point_to_point"}
write_packet_call_cycles: {value: 21, unit: cycles, origin: "fitted: dram_one_core"}
write_with_state_call_cycles: {value: 14, unit: cycles, origin: "fitted: noc_point_to_point"}
multicast_call_cycles: {value: 18, unit: cycles, origin: "assumed: as a write"}
set_state_call_cycles: {value: 4, unit: cycles, origin: "fitted: noc_point_to_point"}
barrier_call_cycles: {value: 10, unit: cycles, origin: "derived: one register load and a branch"}
# From the change that ends a spin to the instruction after it.
poll_cycles: {value: 12, unit: cycles, origin: "derived: one register load and a mispredicted branch"}
cb_call_cycles: {value: 14, unit: cycles, origin: "derived: two register loads and a comparison"}
zone_call_cycles: {value: 14, unit: cycles, origin: "assumed: the tables show only its sum with the service times"}
compute_call_cycles: {value: 22, unit: cycles, origin: "fitted: sdpa_decode, sdpa_prefill"}
init_call_cycles: {value: 30, unit: cycles, origin: assumed}

# The unpack, math and pack engines. Costs are for one 32x32 tile.
engine_queue_operations: {value: 8, unit: operations, origin: assumed}
# Of 16-bit values; half as many of 32-bit ones. A kernel gets half at a time.
dst_tiles: {value: 16, unit: tiles, origin: documented}
unpack_bytes_per_cycle: {value: 64, unit: B/cycle, origin: "assumed: as documented for Wormhole"}
unpack_pair_bytes_per_cycle: {value: 128, unit: B/cycle, origin: "derived: tile and scaler in the measured 37.3 cycles"}
unpack_min_cycles: {value: 16, unit: cycles, origin: assumed}
unpack_overhead_cycles: {value: 5, unit: cycles, origin: "measured: 37.3 cycles a tile (tt-metal PR 55053)"}
# Instead of that overhead, for the tiles of a matmul block that stream past one which stays.
unpack_streamed_overhead_cycles: {value: 0, unit: cycles, origin: "fitted: matmul_grid"}
matmul_phase_cycles: {value: 16, unit: cycles, origin: documented}
# After each tile product, while the matrix unit changes Src banks.
matmul_overhead_cycles: {value: 2, unit: cycles, origin: "fitted: matmul_grid"}
elementwise_phase_cycles: {value: 8, unit: cycles, origin: derived}
reduce_cycles: {value: 98, unit: cycles, origin: "measured: tt-metal PR 55053"}
block_reduce_cycles: {value: 5, unit: cycles, origin: "fitted: sdpa_prefill_counters"}
# From the last write of Dst until it can be read.
math_latency_cycles: {value: 9, unit: cycles, origin: documented}
pack_bytes_per_cycle: {value: 128, unit: B/cycle, origin: "fitted: sdpa_prefill"}
# From a 16-bit Dst; twice as long from a 32-bit one.
pack_min_cycles: {value: 16, unit: cycles, origin: "fitted: sdpa_prefill"}
pack_overhead_cycles: {value: 1, unit: cycles, origin: "fitted: sdpa_prefill"}
# A push, a pop or a hand-over of Dst; and a change of mode or format.
engine_sync_cycles: {value: 32, unit: cycles, origin: "fitted: sdpa_decode, sdpa_prefill, foundry_attention"}
engine_reconfigure_cycles: {value: 16, unit: cycles, origin: assumed}
exp_fast_cycles: {value: 68.6, unit: cycles, origin: "measured: tt-llk PR 1190"}
exp_approximate_cycles: {value: 266, unit: cycles, origin: "measured: tt-metal PR 33563"}
exp_bf16_cycles: {value: 672, unit: cycles, origin: "measured: tt-metal PR 29495"}
exp_fp32_cycles: {value: 2548, unit: cycles, origin: "measured: tt-metal PR 33563"}
exp_polynomial_cycles: {value: 1664, unit: cycles, origin: "derived: Foundry's 39 instructions and 13 stalls, 32 times"}
# SDPA's exp for its corrections, as if over a whole tile; it visits a quarter. The accurate bf16 form is the one above.
column_exp_approximate_cycles: {value: 900, unit: cycles, origin: "fitted: sdpa_prefill_counters"}
column_exp_fp32_cycles: {value: 1150, unit: cycles, origin: "fitted: sdpa_prefill_counters"}
reciprocal_cycles: {value: 192, unit: cycles, origin: "assumed: 6 cycles for 32 values (tt-metal issue 31804)"}
# A routine that loads, does one operation and stores.
simple_vector_cycles: {value: 124, unit: cycles, origin: "measured: tt-metal PR 54317"}
