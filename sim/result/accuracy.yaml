# The measured tables, and the model's absolute error on each. scripts/accuracy writes the fields that end in _pct.
# A run quotes a table only on one of its `chips`, with every field unchanged but the one that `differs_by_card`.
noc_point_to_point:
  timed: One core reads or writes another's L1
  chips: [wormhole, blackhole_p100]
  rows: 613
  mean_error_pct: 1.5
  fitted_pct: 1.5
  held_out_pct: 1.5
  median_pct: 0.6
  worst_pct: 18.0
noc_unicast_many:
  timed: One-to-many and many-to-many unicast
  chips: [wormhole, blackhole_p100]
  rows: 1837
  mean_error_pct: 7.9
  fitted_pct: 7.9
  held_out_pct: 8.0
  median_pct: 3.1
  worst_pct: 75.0
noc_multicast:
  timed: Multicast from one or many cores
  chips: [wormhole, blackhole_p100]
  rows: 2447
  mean_error_pct: 5.8
  fitted_pct: 5.8
  held_out_pct: 5.8
  median_pct: 3.4
  worst_pct: 79.0
noc_atomic_barrier_each:
  timed: Semaphore increments, each with a barrier
  chips: [wormhole, blackhole_p100]
  rows: 64
  mean_error_pct: 2.2
  fitted_pct: 2.1
  held_out_pct: 2.2
  median_pct: 1.6
  worst_pct: 6.0
dram_one_core:
  timed: One core reads or writes DRAM
  chips: [wormhole, blackhole_p100]
  rows: 480
  mean_error_pct: 3.2
  fitted_pct: 3.3
  held_out_pct: 3.0
  median_pct: 1.8
  worst_pct: 28.0
dram_all_cores:
  timed: All cores read or write DRAM
  chips: [wormhole, blackhole_p100]
  rows: 480
  in_readme: true
  mean_error_pct: 7.6
  fitted_pct: 7.5
  held_out_pct: 7.7
  median_pct: 5.7
  worst_pct: 71.0
noc_traces:
  timed: Recorded NoC calls; the model decides the stalls
  chips: [wormhole]
  differs_by_card: tensix_rows
  rows: 35
  mean_error_pct: 4.1
  fitted_pct: 4.4
  held_out_pct: 3.6
  median_pct: 2.6
  worst_pct: 13.0
sdpa_decode:
  timed: tt-metal's decode attention
  chips: [blackhole_p100]
  rows: 25
  in_readme: true
  mean_error_pct: 4.1
  fitted_pct: 4.2
  held_out_pct: 3.9
  median_pct: 4.1
  worst_pct: 11.0
sdpa_prefill:
  timed: tt-metal's prefill attention
  chips: [blackhole_p100]
  rows: 34
  in_readme: true
  mean_error_pct: 3.8
  fitted_pct: 3.3
  held_out_pct: 4.9
  median_pct: 2.8
  worst_pct: 23.0
sdpa_prefill_counters:
  timed: Cycles in which its matrix or vector unit works
  chips: [blackhole_p100]
  rows: 14
  mean_error_pct: 2.9
  fitted_pct: 2.6
  held_out_pct: 3.7
  median_pct: 2.0
  worst_pct: 10.0
foundry_attention:
  timed: Foundry's single-core decode, the default kernel
  chips: [blackhole]
  all_fitted: true
  rows: 2
  in_readme: true
  mean_error_pct: 10.0
  median_pct: 10.0
  worst_pct: 13.0
matmul_grid:
  timed: The math thread of tt-metal's block matmul
  chips: [wormhole, blackhole]
  differs_by_card: tensix_columns
  rows: 58
  in_readme: true
  mean_error_pct: 6.0
  fitted_pct: 5.5
  held_out_pct: 6.9
  median_pct: 5.5
  worst_pct: 26.0
tensix_published:
  timed: A decode layer of tt-metal's model ports
  chips: [wormhole, blackhole]
  none_fitted: true
  rows: 16
  mean_error_pct: 15.5
  median_pct: 13.1
  worst_pct: 30.0
fa3_paged:
  timed: FlashAttention-3 on equal lengths
  chips: [h100]
  rows: 372
  in_readme: true
  mean_error_pct: 3.5
  fitted_pct: 3.5
  held_out_pct: 3.7
  median_pct: 3.0
  worst_pct: 12.0
  regret_pct: 0.1
triton_sdpa:
  timed: ExecuTorch's Triton attention
  chips: [h100]
  rows: 208
  in_readme: true
  mean_error_pct: 8.2
  fitted_pct: 7.7
  held_out_pct: 9.2
  median_pct: 6.4
  worst_pct: 47.0
  regret_pct: 2.8
triton_unaligned_mask:
  timed: The same with a mask whose rows are not aligned
  chips: [h100]
  all_fitted: true
  rows: 73
  mean_error_pct: 9.9
  median_pct: 6.5
  worst_pct: 55.0
  regret_pct: 11.7
gemm_bf16:
  timed: cuBLAS; the model chooses its own tiles
  chips: [h100]
  rows: 49
  in_readme: true
  mean_error_pct: 4.2
  fitted_pct: 4.0
  held_out_pct: 4.9
  median_pct: 3.6
  worst_pct: 22.0
machete_w4a16:
  timed: Machete's 4-bit weights and three variants, at given tiles
  chips: [h100]
  rows: 322
  in_readme: true
  mean_error_pct: 4.4
  fitted_pct: 3.9
  held_out_pct: 5.4
  median_pct: 3.3
  worst_pct: 19.0
ragged_prefill:
  timed: TVM's prefill schedules, written anew in CUDA
  chips: [h100]
  rows: 90
  in_readme: true
  mean_error_pct: 5.8
  fitted_pct: 6.3
  held_out_pct: 4.8
  median_pct: 4.4
  worst_pct: 16.0
  regret_pct: 0.0
elementwise:
  timed: RMSNorm, RoPE and the SiLU gate
  chips: [h100]
  rows: 49
  mean_error_pct: 8.1
  fitted_pct: 9.1
  held_out_pct: 5.6
  median_pct: 8.0
  worst_pct: 21.0
serving_attention:
  timed: vLLM's decode call of FlashAttention-3, with bf16 and fp8 caches
  chips: [h100]
  none_fitted: true
  rows: 46
  mean_error_pct: 10.1
  long_pct: 8.7
  median_pct: 9.8
  worst_pct: 24.0
serving_latent:
  timed: SGLang's latent decode call of FlashAttention-3
  chips: [h100]
  none_fitted: true
  rows: 24
  mean_error_pct: 8.4
  long_pct: 7.8
  median_pct: 7.4
  worst_pct: 22.0
h100_dense:
  timed: A dense layer in bf16
  chips: [h100]
  rows: 45
  in_readme: true
  mean_error_pct: 3.5
  fitted_pct: 2.7
  held_out_pct: 5.8
  median_pct: 3.1
  worst_pct: 13.0
h100_fp8:
  timed: A dense layer in fp8
  chips: [h100]
  rows: 24
  mean_error_pct: 2.3
  fitted_pct: 2.5
  held_out_pct: 2.0
  median_pct: 2.0
  worst_pct: 9.0
h100_moe:
  timed: A layer with experts
  chips: [h100]
  rows: 16
  in_readme: true
  mean_error_pct: 3.0
  fitted_pct: 4.1
  held_out_pct: 2.0
  median_pct: 2.7
  worst_pct: 8.0
h100_head:
  timed: The output head, as `gemm`
  chips: [h100]
  rows: 24
  mean_error_pct: 4.8
  fitted_pct: 5.1
  held_out_pct: 4.1
  median_pct: 5.0
  worst_pct: 7.0
serving_experts:
  timed: vLLM's experts, from the router's scores to the sum
  chips: [h100]
  none_fitted: true
  rows: 20
  mean_error_pct: 8.2
  long_pct: 8.2
  median_pct: 6.3
  worst_pct: 22.0
