// Decode layers of tt-metal's model ports, on one Wormhole or Blackhole chip.
#include "sim/validate/published/tables.h"

namespace attnsim {
namespace {

/// The columns that are keys of the same name.
const std::vector<std::string> kTensixLayerKeys = {
    "chip",        "grid",     "batch",          "kv_len",       "heads",     "kv_heads",  "head_dim",
    "hidden_size", "mlp_size", "attention_bits", "gate_up_bits", "down_bits", "kv_format", "page_size"};

/// Every model in the table is built like the default one, so a row's sizes say all that there is to say.
Arguments tensix_layer_arguments(const Row& row) {
  Arguments arguments = {"kernel=layer", "weight_memory=" + row.choice("weights", {"dram_sharded", "interleaved"})};
  for (const std::string& key : kTensixLayerKeys) arguments.push_back(key + "=" + row.text(key));
  return arguments;
}

}  // namespace

TableKind tensix_layer_table() {
  std::vector<std::string> columns = kTensixLayerKeys;
  columns.insert(columns.end(), {"model", "weights", "timed"});
  return {"tensix_published", std::move(columns), "time_us", tensix_layer_arguments, predicted_time_us};
}

}  // namespace attnsim
