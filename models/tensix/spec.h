// A Tensix chip's constants, typed. The chip files under models/chips give each one's meaning and origin.
#pragma once

#include <array>
#include <compare>
#include <string>
#include <vector>

#include "models/common/spec/chip_file.h"
#include "traces/events/event.h"

namespace attnsim::tensix {

/// A position on the NoC, in NoC 0 coordinates. Kernels use these on both NoCs.
struct Node {
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  bool operator==(const Node&) const = default;
};

/// A Tensix core in logical coordinates, which count the usable columns and rows. Ordered row by row.
struct CoreCoord {
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  bool operator==(const CoreCoord&) const = default;
  std::string name() const { return std::to_string(x) + "," + std::to_string(y); }
};

struct NocSpec {
  std::uint32_t columns;
  std::uint32_t rows;
  std::uint32_t flit_bytes;
  std::uint32_t packet_bytes;
  Cycle hop_cycles;
  Cycle edge_cycles;
  std::uint32_t buffer_flits;
  std::uint32_t reply_channels;
  double write_cycles_per_flit;
  double reply_cycles_per_flit;
  double multicast_cycles_per_flit;
  Cycle read_service_cycles;
  Cycle write_service_cycles;
  Cycle read_interval_cycles;
  std::uint32_t read_queue_requests;
  double multicast_reserve_hop_cycles;
  Cycle multicast_backoff_cycles;
  std::uint32_t multicast_backoff_doublings;
  std::uint32_t l1_alignment;
};

struct DramSpec {
  std::uint32_t banks;
  std::array<std::vector<Node>, 2> endpoints;  ///< Of each bank, for each NoC.
  std::uint64_t bank_bytes;
  std::uint32_t read_alignment;
  double peak_bytes_per_cycle;
  double bytes_per_cycle;
  double request_overhead_cycles;
  std::uint32_t row_bytes = 1;
  double row_change_cycles;
  double read_interval_cycles;
  double write_interval_cycles;
  std::uint32_t whole_write_bytes;
  double partial_write_interval_cycles;
  Cycle read_latency_cycles;
  Cycle write_latency_cycles;
  std::uint32_t buffer_bytes;
  std::uint32_t queue_requests;
};

struct RiscvSpec {
  std::uint32_t mover_ram_bytes;
  std::uint32_t trisc_ram_bytes;
  Cycle multiply_cycles;
  Cycle multiply_issue_cycles;
  Cycle divide_min_cycles;
  Cycle divide_max_cycles;
  Cycle mispredict_cycles;
  Cycle private_load_cycles;
  Cycle l1_load_cycles;
  Cycle l1_cached_load_cycles;
  std::uint32_t l1_cache_lines;
  Cycle l1_store_cycles;
  Cycle l1_merged_store_cycles;
};

/// What the library routines behind the traps cost the calling processor.
struct LibrarySpec {
  Cycle read_call_cycles;
  Cycle read_packet_call_cycles;
  Cycle read_with_state_call_cycles;
  Cycle write_call_cycles;
  Cycle write_packet_call_cycles;
  Cycle write_with_state_call_cycles;
  Cycle multicast_call_cycles;
  Cycle set_state_call_cycles;
  Cycle barrier_call_cycles;
  Cycle poll_cycles;
  Cycle cb_call_cycles;
  Cycle zone_call_cycles;
  Cycle compute_call_cycles;
  Cycle init_call_cycles;
};

struct EngineSpec {
  std::uint32_t queue_operations;
  std::uint32_t dst_tiles;
  double unpack_bytes_per_cycle;
  double unpack_pair_bytes_per_cycle;
  Cycle unpack_min_cycles;
  Cycle unpack_overhead_cycles;
  Cycle unpack_streamed_overhead_cycles;
  Cycle matmul_phase_cycles;
  Cycle matmul_overhead_cycles;
  Cycle elementwise_phase_cycles;
  Cycle reduce_cycles;
  Cycle block_reduce_cycles;
  Cycle math_latency_cycles;
  double pack_bytes_per_cycle;
  Cycle pack_min_cycles;
  Cycle pack_overhead_cycles;
  Cycle sync_cycles;
  Cycle reconfigure_cycles;
  double exp_fast_cycles;
  double exp_approximate_cycles;
  double exp_bf16_cycles;
  double exp_fp32_cycles;
  double exp_polynomial_cycles;
  double column_exp_approximate_cycles;
  double column_exp_fp32_cycles;
  double reciprocal_cycles;
  double simple_vector_cycles;
};

struct ChipSpec {
  std::string name;
  std::string architecture;  ///< "blackhole" or "wormhole": which ARCH_ macro kernels see.
  double clock_mhz;
  std::vector<std::uint32_t> tensix_columns;
  std::vector<std::uint32_t> tensix_rows;
  std::uint32_t l1_bytes;
  std::uint32_t l1_reserved_bytes;
  std::uint32_t circular_buffers;
  Cycle host_access_cycles;
  Cycle launch_cycles;
  NocSpec noc;
  DramSpec dram;
  RiscvSpec riscv;
  LibrarySpec library;
  EngineSpec engines;

  /// Throws InputError for a missing field or an impossible value.
  static ChipSpec from(const ChipFile& file);

  std::uint32_t grid_width() const { return tensix_columns.size(); }
  std::uint32_t grid_height() const { return tensix_rows.size(); }
  std::uint32_t core_count() const { return grid_width() * grid_height(); }
  std::uint32_t index_of(CoreCoord core) const { return core.y * grid_width() + core.x; }
  CoreCoord core_at(std::uint32_t index) const { return {index % grid_width(), index / grid_width()}; }
  Node node_of(CoreCoord core) const { return {tensix_columns.at(core.x), tensix_rows.at(core.y)}; }
};

}  // namespace attnsim::tensix
