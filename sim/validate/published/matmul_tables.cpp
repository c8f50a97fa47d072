// Tenstorrent's measurements of matmuls over the grid.
#include <fmt/core.h>

#include <numeric>

#include "base/text/text.h"
#include "sim/tensix/profile.h"
#include "sim/validate/published/tables.h"

namespace attnsim {
namespace {

/// In this table "blackhole" is a p150 from before firmware 19.5, with all 14 columns of its die.
Arguments matmul_chip(const Row& row) {
  if (lowercase(row.text("chip")) == "blackhole") return {"chip=blackhole", "chip.tensix_columns=1-7,10-16"};
  return {chip_argument(row)};
}

Arguments matmul_arguments(const Row& row) {
  const std::string format = row.choice("format", {"bf16", "bfp8_b", "bfp4_b"});
  Arguments arguments = matmul_chip(row);
  const Arguments product = {
      "kernel=gemm",
      "gemm_form=block",
      fmt::format("grid={}x{}", row.integer("grid_w"), row.integer("grid_h")),
      "m=" + row.text("m"),
      "k=" + row.text("k"),
      "n=" + row.text("n"),
      "activation_format=" + format,
      "weight_bits=" + (format == "bf16" ? "16" : format.substr(3, 1)),
      "fidelity=" + row.text("fidelity"),
      row.choice("in0_and_out", {"dram", "l1_sharded"}) == "dram" ? "activation_memory=dram" : "activation_memory=l1",
      "k_block_tiles=" + row.text("k_block_tiles"),
      "out_blocks=" + row.text("out_blocks_per_axis")};
  arguments.insert(arguments.end(), product.begin(), product.end());
  return arguments;
}

/// From its start to its return, averaged over the cores.
double math_thread_cycles(const Row& /*row*/, const Result& result) {
  const std::vector<tensix::CoreStatistics>& cores = TensixProfile::of(result).statistics.cores;
  double sum = 0;
  for (const tensix::CoreStatistics& core : cores) {
    const auto math = std::ranges::find(core.processors, tensix::Unit::kTrisc1, &tensix::ProcessorStatistics::unit);
    sum += std::accumulate(math->cycles.begin(), math->cycles.end(), 0.0);
  }
  return sum / static_cast<double>(cores.size());
}

}  // namespace

std::vector<TableKind> matmul_tables() {
  return {{"matmul_grid",
           {"chip", "grid_w", "grid_h", "m", "k", "n", "format", "fidelity", "in0_and_out", "k_block_tiles",
            "out_blocks_per_axis"},
           "derived_math_thread_cycles",
           matmul_arguments,
           math_thread_cycles}};
}

}  // namespace attnsim
