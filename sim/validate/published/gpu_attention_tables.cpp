// Our timings of FlashAttention-3 and of ExecuTorch's Triton attention on an H100.
#include "sim/validate/published/tables.h"

namespace attnsim {
namespace {

std::vector<std::string> shape_and(std::initializer_list<const char*> more) {
  std::vector<std::string> keys = {"batch",    "heads",  "kv_heads", "q_len",  "kv_len",
                                   "head_dim", "causal", "block_m",  "block_n"};
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

Arguments fa3_arguments(const Row& row) {
  return gpu_arguments(row, "fa3_paged", shape_and({"page_size", "load_path", "splits", "pack_gqa"}));
}

Arguments triton_arguments(const Row& row) {
  Arguments arguments = gpu_arguments(row, "triton_sdpa", shape_and({"warps", "stages"}));
  if (row.integer("mask") != 0) arguments.emplace_back("mask=random");
  return arguments;
}

}  // namespace

std::vector<TableKind> gpu_attention_tables() {
  return {{"fa3_paged", shape_and({"page_size", "load_path", "splits", "pack_gqa", "knob"}), "time_us", fa3_arguments,
           predicted_time_us, Groups::kRanked},
          {"triton_sdpa", shape_and({"warps", "stages", "mask", "mma"}), "time_us", triton_arguments, predicted_time_us,
           Groups::kRanked}};
}

}  // namespace attnsim
