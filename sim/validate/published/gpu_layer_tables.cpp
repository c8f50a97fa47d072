// Our H100 measurements of a layer's other kernels, and of ragged prefill.
#include <fmt/format.h>

#include "base/text/text.h"
#include "sim/validate/published/tables.h"

namespace attnsim {
namespace {

/// The tile columns describe the kernel that cuBLAS picked, so the model makes its own choice.
Arguments bf16_gemm_arguments(const Row& row) { return gpu_arguments(row, "gemm", {"m", "n", "k", "weight_bits"}); }

/// Here the experiment set the tile. The stages and the scheduler's choices follow from it.
Arguments machete_arguments(const Row& row) {
  const std::string variant =
      row.choice("variant", {"machete", "machete_wide_tma", "machete_wide_tma_no_interleave", "cutlass_not_prepacked"});
  Arguments arguments = gpu_arguments(row, "gemm", {"m", "n", "k", "weight_bits", "group_size"});
  arguments.insert(arguments.end(), {"block_m=" + row.text("tile_m"), "block_n=" + row.text("tile_n"),
                                     "cluster=" + row.text("cluster_n")});
  if (variant == "cutlass_not_prepacked") {
    arguments.emplace_back("weight_layout=plain");
  } else {
    arguments.emplace_back("weight_layout=prepacked");
    arguments.emplace_back(variant == "machete" ? "tma_rows=narrow" : "tma_rows=wide");
  }
  if (variant.ends_with("no_interleave")) arguments.emplace_back("interleave=false");
  return arguments;
}

Arguments ragged_arguments(const Row& row) {
  const std::string lengths = fmt::format("[{}]", fmt::join(split(row.text("seq_lens"), ";"), ","));
  const std::string layout = row.choice("k_layout", {"row_major", "transposed", "row_major_pad4"});
  Arguments arguments =
      gpu_arguments(row, "ragged_prefill", {"kv_heads", "head_dim", "causal", "load_map", "blocks_per_kv_head"});
  arguments.insert(
      arguments.end(),
      {"heads=" + row.text("q_heads"), "q_len=" + lengths, "kv_len=" + lengths, "block_m=" + row.text("tile_q"),
       "block_n=" + row.text("tile_kv"), "k_layout=" + (layout == "row_major_pad4" ? "padded" : layout),
       "shared_vector=" + row.text("smem_vec_elems"), "load_vector=" + row.text("gmem_vec_elems")});
  return arguments;
}

/// A row is the median of twelve calls in a row, and L2 was flushed only before the first.
Arguments elementwise_arguments(const Row& row) {
  Arguments arguments = gpu_arguments(row, "elementwise", {"op", "m", "n"});
  arguments.emplace_back("earlier_calls=6");
  return arguments;
}

bool is_elementwise_baseline(const Row& row) {
  const std::string op = row.has("op") ? lowercase(row.text("op")) : "";
  return op == "torch_rmsnorm" || op == "empty";
}

/// The column `model` is a label: the row gives the whole shape, which may be one GPU's share of a model.
Arguments dense_layer_arguments(const Row& row) {
  Arguments arguments = gpu_arguments(
      row, "layer", {"batch", "kv_len", "heads", "kv_heads", "head_dim", "hidden_size", "qkv_bias", "qk_norm"});
  arguments.push_back((row.has("experts") ? "expert_size=" : "mlp_size=") + row.text("mlp_size"));
  arguments.emplace_back("page_size=0");
  return arguments;
}

Arguments fp8_layer_arguments(const Row& row) {
  Arguments arguments = dense_layer_arguments(row);
  arguments.insert(arguments.end(), {"weight_bits=8", "weight_type=float"});
  return arguments;
}

/// The experts that the card's batch reached are an outcome, so the model draws its own.
Arguments moe_layer_arguments(const Row& row) {
  Arguments arguments = dense_layer_arguments(row);
  arguments.insert(arguments.end(), {"experts=" + row.text("experts"),
                                     "experts_per_token=" + row.text("experts_per_token"), "routing=uniform"});
  return arguments;
}

Arguments head_arguments(const Row& row) { return gpu_arguments(row, "gemm", {"m", "n", "k"}); }

/// `telling` are the columns that set the table apart from the layer tables after it.
TableKind layer_table(std::string_view name, const std::vector<std::string>& telling,
                      Arguments (*arguments)(const Row&), std::string_view held_out_model) {
  std::vector<std::string> columns = {"model",       "batch",    "kv_len",   "heads",   "kv_heads",        "head_dim",
                                      "hidden_size", "mlp_size", "qkv_bias", "qk_norm", "attention_kernel"};
  columns.insert(columns.end(), telling.begin(), telling.end());
  return {name, columns, "time_us", arguments, predicted_time_us, Groups::kShapes, nullptr, held_out_model};
}

}  // namespace

std::vector<TableKind> gpu_layer_tables() {
  return {{"gemm_bf16",
           {"m", "n", "k", "weight_bits", "tile_m", "tile_n", "kernels"},
           "time_us",
           bf16_gemm_arguments,
           predicted_time_us,
           Groups::kShapes},
          {"machete_w4a16",
           {"variant", "m", "n", "k", "weight_bits", "group_size", "tile_m", "tile_n", "cluster_n"},
           "time_us",
           machete_arguments,
           predicted_time_us,
           Groups::kShapes},
          {"ragged_prefill",
           {"q_heads", "kv_heads", "head_dim", "seq_lens", "causal", "tile_q", "tile_kv", "k_layout", "smem_vec_elems",
            "gmem_vec_elems", "load_map", "blocks_per_kv_head"},
           "time_us",
           ragged_arguments,
           predicted_time_us,
           Groups::kRanked},
          {"elementwise",
           {"op", "m", "n", "read_bytes", "write_bytes"},
           "time_us",
           elementwise_arguments,
           predicted_time_us,
           Groups::kShapes,
           is_elementwise_baseline},
          layer_table("h100_moe", {"experts", "experts_per_token"}, moe_layer_arguments, "mixtral-8x7b"),
          layer_table("h100_fp8", {"quantize_us"}, fp8_layer_arguments, "llama-3-8b"),
          layer_table("h100_dense", {}, dense_layer_arguments, "qwen3-0.6b"),
          {"h100_head",
           {"model", "m", "k", "n", "cublas_kernel"},
           "time_us",
           head_arguments,
           predicted_time_us,
           Groups::kShapes}};
}

}  // namespace attnsim
