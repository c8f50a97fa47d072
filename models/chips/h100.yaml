# NVIDIA H100 SXM with 80 GB of HBM3.
#
# Origins: `documented` is NVIDIA's figure or what the driver reports; `measured` names a microbenchmark of ours on the
# card; `fitted` names the table that it was fitted to (docs/accuracy.md); `assumed` has no source.
format: 1
name: {value: h100, origin: documented}
architecture: {value: h100, origin: documented}
sms: {value: 132, unit: SMs, origin: documented}

# A run's cycles are those of this clock. An SM that uses its tensor cores runs slower, and the whole chip slower
# again once their load, averaged over a window, passes the onset.
clock_mhz: {value: 1980, unit: MHz, origin: documented}
tensor_clock_ratio: {value: 0.922, origin: "measured: the SM clock in attention kernels, 1825 MHz"}
saturated_clock_ratio: {value: 0.81, origin: "fitted: the SM clock in fa3_paged"}
clock_droop_onset: {value: 0.42, unit: of peak, origin: "fitted: the SM clock in fa3_paged"}
clock_window_cycles: {value: 4000, unit: cycles, origin: assumed}

# Occupancy
ctas_per_sm: {value: 32, unit: CTAs, origin: documented}
threads_per_sm: {value: 2048, unit: threads, origin: documented}
registers_per_sm: {value: 65536, unit: registers, origin: documented}
shared_bytes_per_sm: {value: 233472, unit: B, origin: documented}
shared_bytes_per_cta: {value: 232448, unit: B, origin: documented}
shared_reserved_bytes: {value: 1024, unit: B, origin: documented}

# Launches. An empty kernel takes the start, one CTA's start and the end.
launch_start_ns: {value: 310, unit: ns, origin: "measured: micro_launch, split evenly with the end"}
launch_end_ns: {value: 310, unit: ns, origin: "measured: micro_launch"}
cta_start_ns: {value: 234, unit: ns, origin: "measured: micro_launch, one CTA on an SM at a time"}
cta_dispatch_ns: {value: 0.6, unit: ns, origin: "measured: micro_launch"}
# The SMs of the GPCs take a grid's first CTAs in a ring. The lone ones take theirs at a quicker pace of their own: each
# time that the ring has had so many. Which CTAs share an SM follows from that.
lone_sms: {value: 8, unit: SMs, origin: "measured: %smid of each CTA"}
lone_sm_turn_ctas: {value: 86, unit: CTAs, origin: "measured: %smid of each CTA, the mean of 72 to 100"}
# Between two launches of a graph, unless the second is dependent.
launch_gap_ns: {value: 130, unit: ns, origin: "measured: micro_launch_gap, the median of step_us less kernel_us"}

# The pipes of an SM
issue_cycles: {value: 1.16, unit: cycles an instruction of one warp, origin: "measured: micro_alu"}
fma_lanes: {value: 122, unit: results a cycle, origin: "measured: micro_alu"}
alu_lanes: {value: 63, unit: results a cycle, origin: "measured: micro_alu"}
special_lanes: {value: 16, unit: results a cycle, origin: "measured: micro_alu"}
dependent_cycles: {value: 4.5, unit: cycles, origin: "measured: micro_alu"}
shuffle_latency: {value: 24, unit: cycles, origin: "measured: micro_alu"}
# How much of a warp's work on its other pipes hides behind its busiest, from 0 to 1.
pipe_overlap: {value: 0.58, origin: "fitted: fa3_paged, triton_sdpa"}
# A warp that finds its pipe taken by another waits this part of an instruction's time.
warp_interference: {value: 1, origin: "fitted: fa3_paged, triton_sdpa"}
# For each instruction, the first time that an SM meets it.
cold_fetch_cycles: {value: 1.5, unit: cycles, origin: "fitted: fa3_paged"}

# Tensor cores
wgmma_flops_per_cycle: {value: 4096, unit: flop, origin: documented}
wgmma_shared_latency: {value: 54, unit: cycles, origin: "measured: micro_mma"}
wgmma_register_latency: {value: 44, unit: cycles, origin: "measured: micro_mma"}
# A warp goes on once no more than this many of its wgmma instructions are unfinished.
wgmma_queue: {value: 3, unit: instructions, origin: "fitted: fa3_paged"}
# The fence and the descriptors before each batch.
wgmma_setup_cycles: {value: 30, unit: cycles, origin: assumed}
# How much longer other instructions take while a wgmma keeps its sums moving through the register file.
wgmma_interference: {value: 0.5, origin: "fitted: fa3_paged"}
mma_sync_flops_per_cycle: {value: 2690, unit: flop, origin: "measured: micro_mma"}
mma_sync_latency: {value: 24, unit: cycles, origin: "measured: micro_mma"}

# Shared memory, L1 and barriers
shared_bytes_per_cycle: {value: 128, unit: B, origin: "measured: micro_alu"}
shared_latency: {value: 23, unit: cycles, origin: "measured: micro_latency"}
l1_bytes: {value: 16384, unit: B, origin: assumed}
l1_latency: {value: 32, unit: cycles, origin: "measured: micro_latency"}
barrier_cycles: {value: 12, unit: cycles, origin: "measured: micro_alu"}
barrier_cycles_per_warp: {value: 2, unit: cycles, origin: "measured: micro_alu"}
mbarrier_latency: {value: 55, unit: cycles, origin: "fitted: fa3_paged"}
mbarrier_arrival_cycles: {value: 0.4, unit: cycles a thread, origin: "fitted: fa3_paged"}

# Between an SM and L2
sm_read_bytes_per_cycle: {value: 123, unit: B, origin: "measured: micro_tile_latency"}
sm_write_bytes_per_cycle: {value: 32, unit: B, origin: "measured: one SM storing to L2"}
# From a line's arrival to its being seen in shared memory.
copy_latency: {value: 45, unit: cycles, origin: "measured: micro_tile_latency"}
tma_bytes_per_cycle: {value: 107, unit: B, origin: "measured: micro_tile_latency"}
tma_issue_cycles: {value: 60, unit: cycles, origin: assumed}
tma_row_cycles: {value: 1, unit: cycles, origin: "measured: boxes with rows of 16 bytes, on one SM"}
# A shorter row takes as much of L2's time as one of this length.
tma_request_bytes: {value: 64, unit: B, origin: "fitted: machete_w4a16"}

l2_bytes: {value: 52428800, unit: B, origin: documented}
l2_usable: {value: 0.88, origin: "measured: micro_l2_bw, where 41 MiB fit and 49 do not"}
l2_latency: {value: 276, unit: cycles, origin: "measured: micro_latency"}
l2_read_bytes_per_cycle: {value: 3890, unit: B, origin: "measured: micro_l2_bw"}
l2_write_bytes_per_cycle: {value: 1950, unit: B, origin: "measured: all SMs storing to L2"}
# Reads that would wait longer than this wait at their own SMs, so a store or an atomic passes them.
l2_queue_cycles:
  value: 1500
  unit: cycles
  origin: "derived: from one hand-over, timed under a flood of narrow TMA rows"
# The first touch of each 2 MiB page.
page_walk_ns: {value: 100, unit: ns, origin: "fitted: fa3_paged"}

dram_gb: {value: 85, unit: GB, origin: documented}
dram_gb_per_s: {value: 3352, unit: GB/s, origin: documented}
dram_channels: {value: 160, unit: pseudo channels, origin: documented}
# So many bytes in a row go to one channel, which decides how latency grows with load.
dram_interleave_bytes: {value: 1024, unit: B, origin: "fitted: micro_dram_bw"}
dram_efficiency: {value: 0.925, origin: "fitted: fa3_paged; a plain stream reaches 0.945"}
dram_write_efficiency: {value: 0.88, origin: "measured: copies of 24 MiB to 1 GiB, at about 3,020 GB/s"}
# What a miss adds to L2's latency on average, and the mean of its exponential tail.
dram_latency_ns: {value: 206, unit: ns, origin: "measured: micro_latency"}
dram_latency_spread_ns: {value: 30, unit: ns, origin: "measured: micro_tile_latency"}
