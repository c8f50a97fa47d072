# Mean absolute error against silicon, in percent, that `attnsim validate` gives for each full table (docs/accuracy.md).
# A run's summary quotes the table that is most like it.
noc_point_to_point: {mean_error_pct: 1.5, rows: "613 rows from Wormhole and Blackhole"}
noc_unicast_many: {mean_error_pct: 7.9, rows: "1,837 rows from Wormhole and Blackhole"}
noc_multicast: {mean_error_pct: 5.8, rows: "2,447 rows from Wormhole and Blackhole"}
noc_atomic_barrier_each: {mean_error_pct: 2.2, rows: "64 rows from Wormhole and Blackhole"}
dram_one_core: {mean_error_pct: 3.2, rows: "480 rows from Wormhole and Blackhole"}
dram_all_cores: {mean_error_pct: 7.6, rows: "480 rows from Wormhole and Blackhole"}
noc_traces: {mean_error_pct: 4.1, rows: "35 rows from Wormhole"}
sdpa_decode: {mean_error_pct: 4.1, rows: "25 rows from Blackhole p100"}
sdpa_prefill: {mean_error_pct: 3.8, rows: "34 rows from Blackhole p100"}
foundry_attention: {mean_error_pct: 10.1, rows: "2 rows from Blackhole p150"}
matmul_grid: {mean_error_pct: 6.0, rows: "58 rows from Wormhole and Blackhole"}
gemm_bf16: {mean_error_pct: 4.2, rows: "49 rows from H100"}
machete_w4a16: {mean_error_pct: 4.4, rows: "322 rows from H100"}
ragged_prefill: {mean_error_pct: 5.8, rows: "90 rows from H100"}
elementwise: {mean_error_pct: 8.1, rows: "49 rows from H100"}
fa3_paged: {mean_error_pct: 3.6, rows: "372 rows from H100"}
triton_sdpa: {mean_error_pct: 8.2, rows: "208 rows from H100"}
triton_unaligned_mask: {mean_error_pct: 9.9, rows: "73 rows from H100, all fitted"}
