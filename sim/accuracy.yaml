# Mean absolute error against silicon, in percent, that `attnsim validate` gives for each full table (docs/accuracy.md).
# A run quotes a table only on one of its `chips`, with every field unchanged but the one that `differs_by_card`.
noc_point_to_point: {chips: [wormhole, blackhole_p100], rows: 613, mean_error_pct: 1.5}
noc_unicast_many: {chips: [wormhole, blackhole_p100], rows: 1837, mean_error_pct: 7.9}
noc_multicast: {chips: [wormhole, blackhole_p100], rows: 2447, mean_error_pct: 5.8}
noc_atomic_barrier_each: {chips: [wormhole, blackhole_p100], rows: 64, mean_error_pct: 2.2}
dram_one_core: {chips: [wormhole, blackhole_p100], rows: 480, mean_error_pct: 3.2}
dram_all_cores: {chips: [wormhole, blackhole_p100], rows: 480, mean_error_pct: 7.6}
noc_traces: {chips: [wormhole], differs_by_card: tensix_rows, rows: 35, mean_error_pct: 4.1}
sdpa_decode: {chips: [blackhole_p100], rows: 25, mean_error_pct: 4.1}
sdpa_prefill: {chips: [blackhole_p100], rows: 34, mean_error_pct: 3.8}
foundry_attention: {chips: [blackhole], all_fitted: true, rows: 2, mean_error_pct: 10.1}
matmul_grid: {chips: [wormhole, blackhole], differs_by_card: tensix_columns, rows: 58, mean_error_pct: 6.0}
gemm_bf16: {chips: [h100], rows: 49, mean_error_pct: 4.2}
machete_w4a16: {chips: [h100], rows: 322, mean_error_pct: 4.4}
ragged_prefill: {chips: [h100], rows: 90, mean_error_pct: 5.8}
elementwise: {chips: [h100], rows: 49, mean_error_pct: 8.1}
fa3_paged: {chips: [h100], rows: 372, mean_error_pct: 3.6}
triton_sdpa: {chips: [h100], rows: 208, mean_error_pct: 8.2}
triton_unaligned_mask: {chips: [h100], all_fitted: true, rows: 73, mean_error_pct: 9.9}
