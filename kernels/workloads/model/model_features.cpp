// Types, field names and defaults are those of Hugging Face's transformers and of the models' own repositories.
#include "kernels/workloads/model/model_features.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/text/text.h"

namespace attnsim {
namespace {

using enum ModelPart;
using namespace model_feature;

const ModelFeature kHeadNorms = {"extra norms of the queries and keys", kDetail};
const ModelFeature kExperts = {"experts and their router", kMlp};
const ModelFeature kUngated = {"an MLP without a gate", kMlp};
const ModelFeature kDerivedMlp = {"an MLP whose width the config does not state", kMlp, "mlp_size"};
const ModelFeature kLayerNorm = {"LayerNorm", kLayer};
const ModelFeature kParallel = {"attention and the MLP in parallel", kLayer};
const ModelFeature kLearnedPositions = {"learned positions", kLayer};
const ModelFeature kOutputGate = {"a gate on attention's output", kLayer};
const ModelFeature kSinks = {"attention sinks", kAttention};
const ModelFeature kAlibi = {"ALiBi", kAttention};

const std::vector<ModelFamily>& families() {
  static const std::vector<ModelFamily> all = {
      {"llama", {}, R"({"hidden_size": 4096, "intermediate_size": 11008, "num_hidden_layers": 32,
          "num_attention_heads": 32, "vocab_size": 32000, "rms_norm_eps": 1e-6})"},
      {"mistral", {}, R"({"hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 32,
          "num_attention_heads": 32, "num_key_value_heads": 8, "sliding_window": 4096, "vocab_size": 32000,
          "rms_norm_eps": 1e-6})"},
      {"ministral ministral3 phi3 internlm internlm2 internlm3 yi aquila xverse exaone ernie4_5 helium smollm3 "
       "seed_oss granite minicpm minicpm3"},
      {"qwen2 qwen2_vl qwen2_vl_text qwen2_5_vl qwen2_5_vl_text qwen2_5_omni_text mimo", {kBiases}},
      {"qwen3 qwen3_vl_text", {kHeadNorms}},
      {"chatglm glm", {kPartialRope}},
      {"glm4", {kPartialRope, kPostNorms}},
      {"olmo stablelm", {kLayerNorm}},
      {"olmo2", {kHeadNorms, kPostNorms}},
      {"olmo3 exaone4", {kHeadNorms, kPostNorms, kMixedWindows}},
      {"cohere", {kLayerNorm, kParallel}},
      {"cohere2", {kLayerNorm, kParallel, kMixedWindows}},
      {"gemma", {kOtherActivation}, R"({"hidden_size": 3072, "intermediate_size": 24576, "num_hidden_layers": 28,
          "num_attention_heads": 16, "num_key_value_heads": 16, "head_dim": 256, "vocab_size": 256000,
          "rms_norm_eps": 1e-6})"},
      {"gemma2", {kOtherActivation, kPostNorms, kMixedWindows}, R"({"hidden_size": 2304, "intermediate_size": 9216,
          "num_hidden_layers": 26, "num_attention_heads": 8, "num_key_value_heads": 4, "head_dim": 256,
          "sliding_window": 4096, "vocab_size": 256000, "rms_norm_eps": 1e-6, "attn_logit_softcapping": 50})"},
      {"gemma3 gemma3_text", {kOtherActivation, kHeadNorms, kPostNorms, kMixedWindows}, R"({"hidden_size": 2304,
          "intermediate_size": 9216, "num_hidden_layers": 26, "num_attention_heads": 8, "num_key_value_heads": 4,
          "head_dim": 256, "sliding_window": 4096, "vocab_size": 262208, "rms_norm_eps": 1e-6, "rope_theta": 1e6})"},
      {"gemma4_text", {kOtherActivation, kHeadNorms, kPostNorms, kMixedWindows, kScoreScale}},
      {"gpt2 gpt_bigcode opt", {kBiases, kLayerNorm, kUngated, kLearnedPositions}},
      {"gpt_neox gptj codegen phi falcon refinedweb refinedwebmodel starcoder2 persimmon nemotron mpt",
       {kLayerNorm, kUngated}},
      {"bloom", {kBiases, kLayerNorm, kUngated, kAlibi}},
      {"mixtral deepseek deepseek_v2 deepseek_v3 deepseek_v32 deepseek_v4 kimi_k2 glm4_moe glm_moe_dsa ernie4_5_moe "
       "granitemoe mimo_v2_flash",
       {kExperts}},
      {"qwen2_moe", {kExperts, kBiases}},
      {"qwen3_moe qwen3_vl_moe_text olmoe minimax_m2", {kExperts, kHeadNorms}},
      {"phimoe dbrx", {kExperts, kLayerNorm}},
      {"llama4 llama4_text", {kExperts, kPartialRope}},
      {"gpt_oss", {kExperts, kSinks, kMixedWindows}},
      {"qwen3_next qwen3_5_text qwen3_5_moe_text nemotron_h jamba bamba lfm2", {kRecurrent}},
      {"nemotron-nas", {kMixedLayers}}};
  return all;
}

struct FieldRule {
  std::string_view fields;  ///< Shell patterns, apart by spaces.
  ModelFeature feature;
};

const std::vector<FieldRule>& field_rules() {
  static const std::vector<FieldRule> all = {
      {"attention_bias attention_out_bias mlp_bias qkv_bias add_qkv_bias use_qkv_bias use_bias bias add_bias_linear "
       "enable_bias",
       kBiases},
      {"qk_norm use_qk_norm qk_layernorm qk_ln qk_norm_type", kHeadNorms},
      {"rope_scaling rope_ratio use_scaled_rope", kScaledRope},
      {"rotary_dim no_rope_layers no_rope_layer_interval", kPartialRope},
      {"*expert* moe_* *_moe_* *router* *routed* n_group topk_* *_topk_prob use_grouped_topk scoring_func seq_aux "
       "aux_loss_alpha ep_size first_k_dense_replace decoder_sparse_step mlp_only_layers mlp_layer_types "
       "intermediate_size_mlp *_intermediate_size *routing* num_hash_layers input_jitter_noise",
       kExperts},
      {"swiglu_limit swiglu_alpha", kOtherActivation},
      {"multiple_of ffn_dim_multiplier expansion_ratio use_double_wide_mlp", kDerivedMlp},
      {"quantization_config quantization quantization_bit compression_config", kQuantised},
      {"kv_cache_scheme kv_cache_quant_algo", {"a quantised cache", kAttention, "kv_format"}},
      {"q_lora_rank kv_lora_rank o_lora_rank o_groups qk_nope_head_dim qk_rope_head_dim qk_head_dim",
       {"the projections of latent attention", kLayer}},
      {"mamba_* use_mamba_kernels ssm_* linear_* conv_* use_conv_bias time_step_* chunk_size expand n_groups "
       "full_attention_interval hybrid_override_pattern layers_block_type attn_layer_*",
       kRecurrent},
      {"attn_output_gate output_gate_type", kOutputGate},
      {"parallel_attn use_parallel_residual", kParallel},
      {"apply_residual_connection_post_layernorm", kPostNorms},
      {"clip_qkv", {"clipping of the queries, keys and values", kLayer}},
      {"attn_temperature_tuning attn_scale floor_scale attention_value_scale scale_depth", kMultipliers},
      {"hc_*", {"several residual streams", kLayer}},
      {"num_kv_shared_layers hidden_size_per_layer_input", kMixedLayers},
      {"add_cross_attention is_encoder_decoder cross_attention_layers", {"cross-attention", kLayer}},
      {"block_configs global_head_dim num_global_key_value_heads attention_k_eq_v swa_*head*", kMixedHeads},
      {"index_* indexer_*", kIndexer},
      {"compress_ratios", {"compressed attention", kAttention}},
      {"sparse_attention_config blocksparse_*", {"sparse attention", kAttention}},
      {"attn_logit_softcapping", {"soft-capping of the scores", kAttention}},
      {"add_*_sink_bias", kSinks},
      {"alibi", kAlibi},
      {"scale_attn_by_inverse_layer_idx softmax_scale", kScoreScale},
      {"use_bidirectional_attention prefix_lm", {"attention that is not causal", kAttention, "causal"}}};
  return all;
}

constexpr std::string_view kHarmlessFields =
    // How the checkpoint was made, and how it is loaded.
    "_* *_version architectures auto_map name description comment model_name unsloth_* is_*_config is_composition "
    "torchscript "
    "use_bfloat16 use_cache cache_implementation attn_implementation attn_impl use_flash_attn* pretraining_tp "
    "base_model_*_plan keys_to_ignore_at_inference tokenizer_class transformers.js_config chunk_size_feed_forward "
    "pruned_heads is_decoder attention_softmax_in_fp32 scale_attention_softmax_in_fp32 reorder_and_upcast_attn "
    "apply_query_key_layer_scaling fp32_residual_connection residual_in_fp32 bias_dropout_fusion masked_softmax_fusion "
    "slow_but_exact rmsnorm post_layer_norm full_attn_mod interpolate_factor "
    // Training.
    "*dropout* *_pdrop layerdrop initializer_* init_* rescale_prenorm_residual gradient_checkpointing finetuning_task "
    "tf_legacy_loss problem_type id2label label2id num_labels summary_* "
    // Positions, where they change no work.
    "*max_position_embeddings max_seq_len max_sequence_length model_max_length seq_length n_positions n_ctx "
    "initial_context_length rope_interleave* original_rope use_mrope rope_local_base_freq *_rope_theta "
    // The embedding, the output head, other modalities, and layers that only draft tokens.
    "*_token_id *_token_ids *_token_index tie_* lm_head_bias final_logit_softcapping logit_scale logits_scaling "
    "dim_model_base scale_emb vocab_size_per_layer_input vision_config audio_config num_nextn_predict_layers mtp_* "
    "use_mtp num_mtp_modules "
    // Generation.
    "output_attentions output_hidden_states output_scores output_past return_dict* num_logits_to_keep do_sample "
    "temperature top_k top_p typical_p *_penalty max_length min_length num_beam* num_return_sequences early_stopping "
    "*no_repeat_ngram_size bad_words_ids *suppress_tokens remove_invalid_values prefix task_specific_params";

bool matches_any(std::string_view patterns, const std::string& field) {
  return std::ranges::any_of(split(patterns, " "), [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), field.c_str(), 0) == 0;
  });
}

std::string without_separators(std::string_view name) {
  std::string plain(name);
  std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-'; });
  return plain;
}

}  // namespace

const ModelFamily* family_of_type(std::string_view type) {
  for (const ModelFamily& family : families()) {
    if (matches_any(without_separators(family.types), without_separators(type))) return &family;
  }
  return nullptr;
}

const ModelFeature* feature_of_field(const std::string& field) {
  for (const FieldRule& rule : field_rules()) {
    if (matches_any(rule.fields, field)) return &rule.feature;
  }
  return nullptr;
}

bool is_harmless_field(const std::string& field) { return matches_any(kHarmlessFields, field); }

}  // namespace attnsim
