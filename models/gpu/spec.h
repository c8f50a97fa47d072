// A GPU's constants. models/chips/h100.yaml says what each one is and where it comes from.
#pragma once

#include "models/common/spec/chip_file.h"

namespace attnsim::gpu {

inline constexpr std::uint32_t kSectorBytes = 32;
inline constexpr std::uint32_t kLineBytes = 128;

bool is_gpu(const ChipFile& file);

/// Times are in cycles of the SM's own clock, which may be below the chip's. Instructions' costs are for one of its
/// four schedulers.
struct SmSpec {
  double issue_cycles, fma_cycles, alu_cycles, special_cycles, mma_sync_cycles;
  double dependent_cycles, shuffle_latency, shared_latency, l1_latency, mma_sync_latency;
  double pipe_overlap, interference, fetch_cycles;
  double shared_bytes_per_cycle;
  double wgmma_flops_per_cycle, wgmma_shared_latency, wgmma_register_latency, wgmma_queue, wgmma_setup_cycles,
      wgmma_interference;
  double barrier_cycles, barrier_cycles_per_warp, mbarrier_latency, mbarrier_arrival_cycles;
  double read_bytes_per_cycle, write_bytes_per_cycle, copy_latency;
  double tma_bytes_per_cycle, tma_issue_cycles, tma_row_cycles, tma_request_bytes;
  std::uint32_t l1_bytes;
};

struct L2Spec {
  std::uint64_t usable_bytes;
  double latency, read_bytes_per_cycle, write_bytes_per_cycle, queue_cycles, page_walk_cycles;
};

struct DramSpec {
  std::uint64_t bytes;
  std::uint32_t channels, interleave_bytes;
  double peak_bytes_per_cycle, efficiency, write_efficiency, latency, latency_spread;
};

struct ClockSpec {
  double tensor_mhz, saturated_mhz, droop_onset, window_cycles;
};

struct LaunchSpec {
  double start_cycles, end_cycles, gap_cycles, dispatch_cycles, cta_start_cycles;
  std::uint32_t lone_sms, lone_sm_turn_ctas;
};

struct ChipSpec {
  std::string name;
  double clock_mhz;
  std::uint32_t sms;
  std::uint32_t ctas_per_sm, threads_per_sm, registers_per_sm;
  std::uint32_t shared_bytes_per_sm, shared_bytes_per_cta, shared_reserved_bytes;
  SmSpec sm;
  L2Spec l2;
  DramSpec dram;
  ClockSpec clock;
  LaunchSpec launch;

  /// Throws InputError.
  static ChipSpec from(const ChipFile& file);
};

}  // namespace attnsim::gpu
