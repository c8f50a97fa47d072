# Tenstorrent Wormhole B0, as one chip of an n300: 8x8 cores. Fields not given here are Blackhole's, and
# blackhole.yaml explains them all. Which two rows are fused off differs from card to card.
format: 1
base: blackhole
name: {value: wormhole, origin: documented}
architecture: {value: wormhole, origin: documented}
clock_mhz: {value: 1000, origin: documented}

noc_columns: {value: 10, origin: documented}
tensix_columns: {value: 1-4 6-9, origin: documented}
tensix_rows: {value: 1-4 7-10, origin: "fitted: noc_multicast"}
l1_bytes: {value: 1499136, origin: documented}
circular_buffers: {value: 32, origin: documented}

noc_flit_bytes: {value: 32, origin: documented}
noc_packet_bytes: {value: 8192, origin: documented}
noc_buffer_flits: {value: 9, origin: "fitted: dram_all_cores; documented as at most 16, from a shared pool"}
noc_write_cycles_per_flit: {value: 1.022, origin: "fitted: noc_point_to_point"}
noc_reply_cycles_per_flit: {value: 1.12, origin: "fitted: noc_point_to_point"}
noc_multicast_cycles_per_flit: {value: 1.025, origin: "fitted: noc_multicast"}
noc_read_service_cycles: {value: 21, origin: "fitted: noc_point_to_point"}
noc_write_service_cycles: {value: 24, origin: "fitted: noc_point_to_point"}
noc_read_interval_cycles: {value: 12, origin: "fitted: dram_all_cores, whose cores meet by polling"}

dram_banks: {value: 12, origin: documented}
dram_bank_mib: {value: 1024, origin: documented}
dram_noc0_endpoints:
  value: 0,11 0,1 0,5 0,7 5,1 5,11 5,2 5,9 5,8 5,3 5,5 5,7 0,0 0,6 5,0 5,10 5,4 5,6
  origin: documented
dram_noc1_endpoints:
  value: 0,11 0,1 0,5 0,7 5,1 5,11 5,2 5,9 5,8 5,3 5,5 5,7 0,0 0,6 5,0 5,10 5,4 5,6
  origin: "assumed: as on NoC 0"
dram_read_alignment: {value: 32, origin: documented}
dram_bank_gb_per_s: {value: 24, origin: documented}
dram_efficiency: {value: 0.928, origin: "fitted: dram_one_core"}
dram_request_overhead_ns: {value: 0, origin: "fitted: dram_one_core"}
dram_row_change_ns: {value: 0, origin: "measured: one bank streams as fast as it rereads a page"}
dram_read_interval_ns: {value: 5, origin: "assumed: dram_all_cores shows only that it is short"}
dram_whole_write_bytes: {value: 128, origin: "fitted: dram_one_core"}
dram_partial_write_interval_ns: {value: 64, origin: "fitted: dram_one_core"}
dram_read_latency_ns: {value: 122, origin: "fitted: dram_one_core"}
dram_write_latency_ns: {value: 124, origin: "fitted: dram_one_core"}

mover_ram_bytes: {value: 4096, origin: documented}
trisc_ram_bytes: {value: 2048, origin: documented}
multiply_issue_cycles: {value: 2, origin: documented}
mispredict_cycles: {value: 3, origin: documented}
l1_cache_lines: {value: 0, origin: documented}
l1_merged_store_cycles: {value: 5, origin: documented}

read_call_cycles: {value: 20, origin: "fitted: noc_point_to_point"}
read_packet_call_cycles: {value: 16, origin: "fitted: dram_one_core"}
read_with_state_call_cycles: {value: 11, origin: "fitted: noc_point_to_point"}
write_call_cycles: {value: 17, origin: "fitted: noc_point_to_point"}
write_packet_call_cycles: {value: 20, origin: "fitted: dram_one_core"}
write_with_state_call_cycles: {value: 14, origin: "fitted: noc_point_to_point"}

unpack_bytes_per_cycle: {value: 46, origin: "fitted: matmul_grid; documented as at most 64"}
unpack_pair_bytes_per_cycle: {value: 80, origin: documented}
pack_bytes_per_cycle: {value: 64, origin: documented}
pack_min_cycles: {value: 32, origin: "derived: four packers of 16 B/cycle"}
exp_fast_cycles: {value: 70.7, origin: "measured: tt-llk PR 1190"}
exp_approximate_cycles: {value: 311, origin: "measured: tt-metal PR 33563"}
exp_bf16_cycles: {value: 1344, origin: "measured: tt-metal PR 29495"}
exp_fp32_cycles: {value: 2533, origin: "measured: tt-metal PR 33563"}
