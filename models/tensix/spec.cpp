#include "models/tensix/spec.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text/text.h"
#include "models/tensix/program/abi.h"

namespace attnsim::tensix {
namespace {

constexpr std::uint32_t kMaxCycles = 1'000'000;

Cycle cycles(const ChipFile& file, std::string_view name, std::uint32_t least = 0) {
  return file.integer(name, least, kMaxCycles);
}

/// Reads a field that lists ascending positions and ranges, such as "1-7 10-16".
std::vector<std::uint32_t> positions(const ChipFile& file, std::string_view name, std::uint32_t count) {
  const std::string what = fmt::format("each of chip.{}", name);
  std::vector<std::uint32_t> all;
  for (const std::string& range : split(file.text(name), ", []")) {
    const std::size_t dash = range.find('-');
    const auto first = integer_within(range.substr(0, dash), all.empty() ? 0 : all.back() + 1, count - 1, what);
    const auto last =
        dash == std::string::npos ? first : integer_within(range.substr(dash + 1), first, count - 1, what);
    for (auto position = first; position <= last; ++position) all.push_back(position);
  }
  if (all.empty()) throw InputError("chip." + std::string(name), fmt::format("chip.{} is empty", name));
  return all;
}

std::vector<Node> endpoints(const ChipFile& file, std::string_view name, const ChipSpec& chip, std::uint32_t banks) {
  const std::string what = fmt::format("each coordinate of chip.{}", name);
  const std::vector<std::string> numbers = split(file.text(name), ", []");
  if (numbers.size() / 2 < banks) {
    throw InputError("chip." + std::string(name),
                     fmt::format("chip.{} lists {} endpoints, too few for {} banks", name, numbers.size() / 2, banks));
  }
  std::vector<Node> nodes;
  for (std::size_t bank = 0; bank < banks; ++bank) {
    const Node node{static_cast<std::uint32_t>(integer_within(numbers[2 * bank], 0, chip.noc.columns - 1, what)),
                    static_cast<std::uint32_t>(integer_within(numbers[2 * bank + 1], 0, chip.noc.rows - 1, what))};
    const bool is_tensix =
        std::ranges::count(chip.tensix_columns, node.x) * std::ranges::count(chip.tensix_rows, node.y) != 0;
    if (is_tensix || std::ranges::count(nodes, node) != 0) {
      throw InputError("chip." + std::string(name),
                       fmt::format("chip.{}: node {},{} is already taken", name, node.x, node.y));
    }
    nodes.push_back(node);
  }
  return nodes;
}

NocSpec noc_spec(const ChipFile& file) {
  constexpr std::uint32_t kMaxSide = 1U << ATTNSIM_NOC_NODE_BITS;
  return {.columns = file.integer("noc_columns", 2, kMaxSide),
          .rows = file.integer("noc_rows", 2, kMaxSide),
          .flit_bytes = file.power_of_two("noc_flit_bytes", 16, 1024),
          .packet_bytes = file.power_of_two("noc_packet_bytes", 1024, 1U << 20),
          .hop_cycles = cycles(file, "noc_hop_cycles", 1),
          .edge_cycles = cycles(file, "noc_edge_cycles", 1),
          .buffer_flits = file.integer("noc_buffer_flits", 1, 65536),
          .reply_channels = file.integer("noc_reply_channels", 1, 2),
          .write_cycles_per_flit = file.number("noc_write_cycles_per_flit", 1, 1000),
          .reply_cycles_per_flit = file.number("noc_reply_cycles_per_flit", 1, 1000),
          .multicast_cycles_per_flit = file.number("noc_multicast_cycles_per_flit", 1, 1000),
          .read_service_cycles = cycles(file, "noc_read_service_cycles"),
          .write_service_cycles = cycles(file, "noc_write_service_cycles"),
          .read_interval_cycles = cycles(file, "noc_read_interval_cycles"),
          .read_queue_requests = file.integer("noc_read_queue_requests", 1, 4096),
          .multicast_reserve_hop_cycles = file.number("noc_multicast_reserve_hop_cycles", 0, kMaxCycles),
          .multicast_backoff_cycles = cycles(file, "noc_multicast_backoff_cycles", 1),
          .multicast_backoff_doublings = file.integer("noc_multicast_backoff_doublings", 0, 16),
          .l1_alignment = file.power_of_two("l1_alignment", 4, 64)};
}

DramSpec dram_spec(const ChipFile& file, const ChipSpec& chip) {
  const std::uint32_t banks = file.integer("dram_banks", 1, 32);
  const double cycles_per_ns = chip.clock_mhz / 1000;
  const auto from_ns = [&](std::string_view name) { return file.number(name, 0, kMaxCycles) * cycles_per_ns; };
  const double peak = file.number("dram_bank_gb_per_s", 0.1, 1e5) / cycles_per_ns;
  return {.banks = banks,
          .endpoints = {endpoints(file, "dram_noc0_endpoints", chip, banks),
                        endpoints(file, "dram_noc1_endpoints", chip, banks)},
          .bank_bytes = std::uint64_t{file.integer("dram_bank_mib", 1, 4096)} << 20,
          .read_alignment = file.power_of_two("dram_read_alignment", 16, 64),
          .peak_bytes_per_cycle = peak,
          .bytes_per_cycle = peak * file.number("dram_efficiency", 0.01, 1),
          .request_overhead_cycles = from_ns("dram_request_overhead_ns"),
          .row_bytes = file.power_of_two("dram_row_bytes", 64, 1U << 20),
          .row_change_cycles = from_ns("dram_row_change_ns"),
          .read_interval_cycles = from_ns("dram_read_interval_ns"),
          .write_interval_cycles = from_ns("dram_write_interval_ns"),
          .whole_write_bytes = file.integer("dram_whole_write_bytes", 0, 1U << 20),
          .partial_write_interval_cycles = from_ns("dram_partial_write_interval_ns"),
          .read_latency_cycles = static_cast<Cycle>(std::lround(from_ns("dram_read_latency_ns"))),
          .write_latency_cycles = static_cast<Cycle>(std::lround(from_ns("dram_write_latency_ns"))),
          .buffer_bytes = file.integer("dram_buffer_bytes", 0, 1U << 24),
          .queue_requests = file.integer("dram_queue_requests", 1, 4096)};
}

RiscvSpec riscv_spec(const ChipFile& file) {
  const auto divide_min = cycles(file, "divide_min_cycles", 1);
  return {.mover_ram_bytes = file.power_of_two("mover_ram_bytes", 256, 1U << 20),
          .trisc_ram_bytes = file.power_of_two("trisc_ram_bytes", 256, 1U << 20),
          .multiply_cycles = cycles(file, "multiply_cycles", 1),
          .multiply_issue_cycles = cycles(file, "multiply_issue_cycles", 1),
          .divide_min_cycles = divide_min,
          .divide_max_cycles = cycles(file, "divide_max_cycles", divide_min),
          .mispredict_cycles = cycles(file, "mispredict_cycles", 1),
          .private_load_cycles = cycles(file, "private_load_cycles", 1),
          .l1_load_cycles = cycles(file, "l1_load_cycles", 1),
          .l1_cached_load_cycles = cycles(file, "l1_cached_load_cycles", 1),
          .l1_cache_lines = file.integer("l1_cache_lines", 0, 64),
          .l1_store_cycles = cycles(file, "l1_store_cycles", 1),
          .l1_merged_store_cycles = cycles(file, "l1_merged_store_cycles", 1)};
}

LibrarySpec library_spec(const ChipFile& file) {
  return {.read_call_cycles = cycles(file, "read_call_cycles", 1),
          .read_packet_call_cycles = cycles(file, "read_packet_call_cycles", 1),
          .read_with_state_call_cycles = cycles(file, "read_with_state_call_cycles", 1),
          .write_call_cycles = cycles(file, "write_call_cycles", 1),
          .write_packet_call_cycles = cycles(file, "write_packet_call_cycles", 1),
          .write_with_state_call_cycles = cycles(file, "write_with_state_call_cycles", 1),
          .multicast_call_cycles = cycles(file, "multicast_call_cycles", 1),
          .set_state_call_cycles = cycles(file, "set_state_call_cycles", 1),
          .barrier_call_cycles = cycles(file, "barrier_call_cycles", 1),
          .poll_cycles = cycles(file, "poll_cycles", 1),
          .cb_call_cycles = cycles(file, "cb_call_cycles", 1),
          .zone_call_cycles = cycles(file, "zone_call_cycles", 1),
          .compute_call_cycles = cycles(file, "compute_call_cycles", 1),
          .init_call_cycles = cycles(file, "init_call_cycles", 1)};
}

EngineSpec engine_spec(const ChipFile& file) {
  const auto rate = [&](std::string_view name) { return file.number(name, 0.01, kMaxCycles); };
  return {.queue_operations = file.integer("engine_queue_operations", 1, 4096),
          .dst_tiles = file.power_of_two("dst_tiles", 4, 64),
          .unpack_bytes_per_cycle = rate("unpack_bytes_per_cycle"),
          .unpack_pair_bytes_per_cycle = rate("unpack_pair_bytes_per_cycle"),
          .unpack_min_cycles = cycles(file, "unpack_min_cycles", 1),
          .unpack_overhead_cycles = cycles(file, "unpack_overhead_cycles"),
          .unpack_streamed_overhead_cycles = cycles(file, "unpack_streamed_overhead_cycles"),
          .matmul_phase_cycles = cycles(file, "matmul_phase_cycles", 1),
          .matmul_overhead_cycles = cycles(file, "matmul_overhead_cycles"),
          .elementwise_phase_cycles = cycles(file, "elementwise_phase_cycles", 1),
          .reduce_cycles = cycles(file, "reduce_cycles", 1),
          .block_reduce_cycles = cycles(file, "block_reduce_cycles", 1),
          .math_latency_cycles = cycles(file, "math_latency_cycles"),
          .pack_bytes_per_cycle = rate("pack_bytes_per_cycle"),
          .pack_min_cycles = cycles(file, "pack_min_cycles", 1),
          .pack_overhead_cycles = cycles(file, "pack_overhead_cycles"),
          .sync_cycles = cycles(file, "engine_sync_cycles"),
          .reconfigure_cycles = cycles(file, "engine_reconfigure_cycles"),
          .exp_fast_cycles = rate("exp_fast_cycles"),
          .exp_approximate_cycles = rate("exp_approximate_cycles"),
          .exp_bf16_cycles = rate("exp_bf16_cycles"),
          .exp_fp32_cycles = rate("exp_fp32_cycles"),
          .exp_polynomial_cycles = rate("exp_polynomial_cycles"),
          .column_exp_approximate_cycles = rate("column_exp_approximate_cycles"),
          .column_exp_fp32_cycles = rate("column_exp_fp32_cycles"),
          .reciprocal_cycles = rate("reciprocal_cycles"),
          .simple_vector_cycles = rate("simple_vector_cycles")};
}

}  // namespace

ChipSpec ChipSpec::from(const ChipFile& file) {
  ChipSpec chip;
  chip.name = file.text("name");
  chip.architecture = lowercase(file.text("architecture"));
  if (chip.architecture != "blackhole" && chip.architecture != "wormhole") {
    throw InputError("chip.architecture",
                     fmt::format("chip.architecture must be blackhole or wormhole, not '{}'", chip.architecture));
  }
  chip.clock_mhz = file.number("clock_mhz", 1, 100'000);
  chip.noc = noc_spec(file);
  chip.tensix_columns = positions(file, "tensix_columns", chip.noc.columns);
  chip.tensix_rows = positions(file, "tensix_rows", chip.noc.rows);
  if (chip.core_count() > ATTNSIM_MAX_BANKS) {
    throw InputError(fmt::format("a chip may have {} Tensix cores, not {}", ATTNSIM_MAX_BANKS, chip.core_count()));
  }
  chip.l1_bytes = file.integer("l1_bytes", 1U << 16, 1U << 26);
  chip.l1_reserved_bytes = file.integer("l1_reserved_bytes", 1U << 15, chip.l1_bytes);
  chip.circular_buffers = file.integer("circular_buffers", 1, ATTNSIM_MAX_CBS);
  chip.host_access_cycles = std::lround(file.number("host_access_ns", 0, kMaxCycles) * chip.clock_mhz / 1000);
  chip.launch_cycles = std::lround(file.number("launch_ns", 0, kMaxCycles) * chip.clock_mhz / 1000);
  chip.dram = dram_spec(file, chip);
  chip.riscv = riscv_spec(file);
  chip.library = library_spec(file);
  chip.engines = engine_spec(file);
  return chip;
}

}  // namespace attnsim::tensix
