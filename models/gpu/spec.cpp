#include "models/gpu/spec.h"

#include "models/gpu/names.h"

namespace attnsim::gpu {
namespace {

constexpr double kMostCycles = 1e5;

SmSpec sm_spec(const ChipFile& file) {
  const auto cycles = [&](std::string_view name) { return file.number(name, 0, kMostCycles); };
  const auto rate = [&](std::string_view name) { return file.number(name, 1, 1e6); };
  // An instruction of a warp group is one for each of the four schedulers.
  const auto per_instruction = [&](std::string_view lanes) { return kGroupThreads / rate(lanes); };
  constexpr double kMmaSyncFlops = 4 * 2 * 16 * 8 * 16;
  return {.issue_cycles = cycles("issue_cycles"),
          .fma_cycles = per_instruction("fma_lanes"),
          .alu_cycles = per_instruction("alu_lanes"),
          .special_cycles = per_instruction("special_lanes"),
          .mma_sync_cycles = kMmaSyncFlops / rate("mma_sync_flops_per_cycle"),
          .dependent_cycles = cycles("dependent_cycles"),
          .shuffle_latency = cycles("shuffle_latency"),
          .shared_latency = cycles("shared_latency"),
          .l1_latency = cycles("l1_latency"),
          .mma_sync_latency = cycles("mma_sync_latency"),
          .pipe_overlap = file.number("pipe_overlap", 0, 1),
          .interference = file.number("warp_interference", 0, 4),
          .fetch_cycles = cycles("cold_fetch_cycles"),
          .shared_bytes_per_cycle = rate("shared_bytes_per_cycle"),
          .wgmma_flops_per_cycle = rate("wgmma_flops_per_cycle"),
          .wgmma_shared_latency = cycles("wgmma_shared_latency"),
          .wgmma_register_latency = cycles("wgmma_register_latency"),
          .wgmma_queue = cycles("wgmma_queue"),
          .wgmma_setup_cycles = cycles("wgmma_setup_cycles"),
          .wgmma_interference = file.number("wgmma_interference", 0, 4),
          .barrier_cycles = cycles("barrier_cycles"),
          .barrier_cycles_per_warp = cycles("barrier_cycles_per_warp"),
          .mbarrier_latency = cycles("mbarrier_latency"),
          .mbarrier_arrival_cycles = cycles("mbarrier_arrival_cycles"),
          .read_bytes_per_cycle = rate("sm_read_bytes_per_cycle"),
          .write_bytes_per_cycle = rate("sm_write_bytes_per_cycle"),
          .copy_latency = cycles("copy_latency"),
          .tma_bytes_per_cycle = rate("tma_bytes_per_cycle"),
          .tma_issue_cycles = cycles("tma_issue_cycles"),
          .tma_row_cycles = cycles("tma_row_cycles"),
          .tma_request_bytes = rate("tma_request_bytes"),
          .l1_bytes = file.integer("l1_bytes", kLineBytes, 1U << 20)};
}

}  // namespace

bool is_gpu(const ChipFile& file) { return file.find("sms") != nullptr; }

ChipSpec ChipSpec::from(const ChipFile& file) {
  const double mhz = file.number("clock_mhz", 100, 10'000);
  const auto cycles = [&](std::string_view name) { return file.number(name, 0, kMostCycles); };
  const auto from_ns = [&](std::string_view name) { return file.number(name, 0, 1e4) * mhz / 1000; };
  const auto from_gb_per_s = [&](std::string_view name) { return file.number(name, 10, 1e6) * 1000 / mhz; };
  const auto part_of_clock = [&](std::string_view name) { return mhz * file.number(name, 0.1, 1); };
  constexpr std::uint32_t kMostShared = 1U << 22;
  return {.name = file.text("name"),
          .clock_mhz = mhz,
          .sms = file.integer("sms", 1, Names::kMaxSms),
          .ctas_per_sm = file.integer("ctas_per_sm", 1, Names::kMaxSlots),
          .threads_per_sm = file.integer("threads_per_sm", kGroupThreads, 1U << 14),
          .registers_per_sm = file.integer("registers_per_sm", 1024, 1U << 20),
          .shared_bytes_per_sm = file.integer("shared_bytes_per_sm", 0, kMostShared),
          .shared_bytes_per_cta = file.integer("shared_bytes_per_cta", 0, kMostShared),
          .shared_reserved_bytes = file.integer("shared_reserved_bytes", 0, kMostShared),
          .sm = sm_spec(file),
          .l2 = {.usable_bytes = static_cast<std::uint64_t>(file.integer("l2_bytes", 1U << 20, 1U << 30) *
                                                            file.number("l2_usable", 0.1, 1)),
                 .latency = cycles("l2_latency"),
                 .read_bytes_per_cycle = file.number("l2_read_bytes_per_cycle", 1, 1e6),
                 .write_bytes_per_cycle = file.number("l2_write_bytes_per_cycle", 1, 1e6),
                 .queue_cycles = cycles("l2_queue_cycles"),
                 .page_walk_cycles = from_ns("page_walk_ns")},
          .dram = {.bytes = static_cast<std::uint64_t>(file.number("dram_gb", 0.001, 400) * 1e9),
                   .channels = file.integer("dram_channels", 1, 1024),
                   .interleave_bytes = file.power_of_two("dram_interleave_bytes", kLineBytes, 1U << 20),
                   .peak_bytes_per_cycle = from_gb_per_s("dram_gb_per_s"),
                   .efficiency = file.number("dram_efficiency", 0.01, 1),
                   .write_efficiency = file.number("dram_write_efficiency", 0.01, 1),
                   .latency = from_ns("dram_latency_ns"),
                   .latency_spread = from_ns("dram_latency_spread_ns")},
          .clock = {.tensor_mhz = part_of_clock("tensor_clock_ratio"),
                    .saturated_mhz = part_of_clock("saturated_clock_ratio"),
                    .droop_onset = file.number("clock_droop_onset", 0, 0.99),
                    .window_cycles = file.number("clock_window_cycles", 100, 1e9)},
          .launch = {.start_cycles = from_ns("launch_start_ns"),
                     .end_cycles = from_ns("launch_end_ns"),
                     .gap_cycles = from_ns("launch_gap_ns"),
                     .dispatch_cycles = from_ns("cta_dispatch_ns"),
                     .cta_start_cycles = from_ns("cta_start_ns"),
                     .lone_sms = file.integer("lone_sms", 0, Names::kMaxSms),
                     .lone_sm_turn_ctas = file.integer("lone_sm_turn_ctas", 1, 1U << 20)}};
}

}  // namespace attnsim::gpu
