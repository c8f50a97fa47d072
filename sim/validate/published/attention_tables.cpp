// Published measurements of whole attention kernels: tt-metal's SDPA, and Foundry's resident decode.
#include <fmt/core.h>

#include "base/error.h"
#include "sim/tensix/profile.h"
#include "sim/validate/published/tables.h"

namespace attnsim {
namespace {

/// Adds `key=cell` for each (key, column).
void add_cells(Arguments& arguments, const Row& row, std::initializer_list<std::pair<const char*, const char*>> keys) {
  for (const auto& [key, column] : keys) arguments.push_back(fmt::format("{}={}", key, row.text(column)));
}

Arguments sdpa_arguments(const Row& row, const std::string& kernel) {
  const std::uint32_t chunk = row.integer("k_chunk");
  if (chunk % kTileSide != 0) throw InputError(fmt::format("k_chunk must be a multiple of 32, not {}", chunk));
  Arguments arguments = {chip_argument(row), "kernel=" + kernel, fmt::format("block_tiles={}", chunk / kTileSide)};
  add_cells(arguments, row,
            {{"chip.clock_mhz", "clock_mhz"},
             {"batch", "batch"},
             {"heads", "q_heads"},
             {"kv_heads", "kv_heads"},
             {"head_dim", "head_dim"},
             {"kv_format", "kv_format"},
             {"fidelity", "fidelity"}});
  if (row.has("fp32_dst")) add_cells(arguments, row, {{"fp32_dst", "fp32_dst"}});
  return arguments;
}

Arguments decode_arguments(const Row& row) {
  if (row.text("q_format") != "bf16") throw NotModelled("flash_decode takes its queries in bf16");
  Arguments arguments = sdpa_arguments(row, "flash_decode");
  add_cells(arguments, row,
            {{"v_head_dim", "v_head_dim"},
             {"kv_len", "kv_len"},
             {"page_size", "page_rows"},
             {"max_cores_per_head", "max_cores_per_head"}});
  arguments.push_back(fmt::format("grid={}x{}", row.integer("grid_w"), row.integer("grid_h")));
  if (row.choice("variant", {"gqa", "mla_separate_v", "mla_v_is_k"}) == "mla_v_is_k")
    arguments.emplace_back("v_is_k=true");
  if (row.choice("q_location", {"dram", "l1_sharded"}) != "dram") arguments.emplace_back("q_memory=l1");
  return arguments;
}

/// The tables give only a count. 64 cores were 8x8 and 110 were 11x10; other counts are taken to be alike.
std::string grid_argument(std::uint32_t cores) {
  constexpr std::uint32_t kMostRows = 10;
  std::uint32_t width = cores % 8 == 0 && cores / 8 <= kMostRows ? 8 : 11;
  while (cores % width != 0) --width;
  return fmt::format("grid={}x{}", width, cores / width);
}

Arguments prefill_arguments(const Row& row) {
  Arguments arguments = sdpa_arguments(row, "flash_prefill");
  add_cells(arguments, row,
            {{"kv_len", "seq_len"},
             {"causal", "causal"},
             {"q_chunk", "q_chunk"},
             {"q_format", "q_format"},
             {"exp_approx", "exp_approx"}});
  arguments.push_back(grid_argument(row.integer("cores")));
  return arguments;
}

Arguments foundry_arguments(const Row& row) {
  if (row.integer("cores") != 1) throw NotModelled("Foundry's attention is modelled on one core");
  Arguments arguments = {"kernel=resident_decode", "grid=1x1", "kv_heads=1"};
  add_cells(arguments, row,
            {{"chip", "chip"},
             {"chip.clock_mhz", "clock_mhz"},
             {"heads", "q_rows"},
             {"head_dim", "head_dim"},
             {"kv_len", "kv_len"},
             {"block_tiles", "block_tiles"},
             {"kv_format", "format"},
             {"fidelity", "fidelity"},
             {"fp32_dst", "fp32_dst"}});
  return arguments;
}

/// Cycles in which the matrix unit or the vector unit worked, averaged over the row's cores.
double busy_cycles(const Row& row, const Result& result) {
  double sum = 0;
  for (const tensix::CoreStatistics& core : TensixProfile::of(result).statistics.cores)
    sum += static_cast<double>(core.math.either);
  return sum / row.integer("cores");
}

}  // namespace

std::vector<TableKind> attention_tables() {
  const std::vector<std::string> prefill = {"chip",     "clock_mhz",  "batch",    "q_heads", "kv_heads", "head_dim",
                                            "seq_len",  "causal",     "q_chunk",  "k_chunk", "q_format", "kv_format",
                                            "fidelity", "exp_approx", "fp32_dst", "cores"};
  return {
      {"sdpa_decode",
       {"chip", "clock_mhz", "variant", "batch", "q_heads", "kv_heads", "head_dim", "v_head_dim", "kv_len", "k_chunk",
        "q_format", "kv_format", "fidelity", "fp32_dst", "page_rows", "grid_w", "grid_h", "max_cores_per_head",
        "q_location"},
       "measured_device_us",
       decode_arguments,
       predicted_time_us},
      {"sdpa_prefill", prefill, "measured_device_cycles", prefill_arguments, predicted_cycles},
      {"sdpa_prefill_counters", prefill, "measured_either_busy_cycles", prefill_arguments, busy_cycles},
      {"foundry_attention",
       {"chip", "clock_mhz", "cores", "q_rows", "head_dim", "kv_len", "block_tiles", "format", "fidelity", "fp32_dst"},
       "measured_us",
       foundry_arguments,
       predicted_time_us}};
}

}  // namespace attnsim
