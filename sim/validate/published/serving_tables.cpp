// NVIDIA's timings of serving engines' calls, with their columns renamed to scenario keys.
#include "sim/validate/published/tables.h"
#include "sim/validate/scenario_table.h"

namespace attnsim {
namespace {

/// An engine gives FlashAttention-3 each sequence's length, and its call puts the new token into the cache.
Arguments engine_call_arguments(const Row& row) {
  Arguments arguments = scenario_table().arguments(row);
  if (row.has("kernel") && row.text("kernel") == "fa3_paged")
    arguments.insert(arguments.end(), {"varlen=true", "append=1"});
  return arguments;
}

}  // namespace

const TableKind* find_serving_table(const std::vector<std::string>& columns) {
  static const std::vector<TableKind> kinds = {
      {"serving_attention",
       {"chip", "kernel", "batch", "heads", "kv_heads", "head_dim", "kv_len", "page_size", "kv_format", "time_us"},
       "time_us",
       engine_call_arguments,
       predicted_time_us},
      {"serving_latent",
       {"chip", "kernel", "batch", "heads", "kv_heads", "head_dim", "v_head_dim", "v_is_k", "kv_len", "page_size",
        "time_us"},
       "time_us",
       engine_call_arguments,
       predicted_time_us}};
  for (const TableKind& kind : kinds) {
    if (kind.columns == columns) return &kind;
  }
  return nullptr;
}

}  // namespace attnsim
