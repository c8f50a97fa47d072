// Field names are those of Hugging Face's transformers and of the models' own repositories.
#include "kernels/workloads/model/model_features.h"

#include <fnmatch.h>

namespace attnsim {
namespace {

struct FieldRule {
  std::string_view fields;  ///< Shell patterns, apart by spaces.
  ModelFeature feature;
};

const std::vector<FieldRule>& field_rules() {
  using enum ModelPart;
  using namespace model_feature;
  static const std::vector<FieldRule> all = {
      {"qk_norm_type", kOtherHeadNorms},
      {"rope_scaling rope_parameters rope_type rope_ratio use_scaled_rope rotary_dim", kOtherRope},
      {"*expert* moe_* *_moe_* *router* *routed* n_group topk_* *_topk_prob use_grouped_topk scoring_func "
       "first_k_dense_replace decoder_sparse_step mlp_only_layers mlp_layer_types intermediate_size_mlp "
       "*_intermediate_size *routing* num_hash_layers input_jitter_noise",
       kOtherExperts},
      {"swiglu_limit swiglu_alpha", kOtherActivation},
      {"multiple_of ffn_dim_multiplier expansion_ratio use_double_wide_mlp",
       {"an MLP whose width the config does not state", kMlp, "mlp_size"}},
      {"quantization_config quantization quantization_bit compression_config", kQuantised},
      {"kv_cache_scheme kv_cache_quant_algo", {"a quantised cache", kAttention, "kv_format"}},
      {"q_lora_rank o_lora_rank o_groups qk_nope_head_dim qk_rope_head_dim qk_head_dim", kOtherLatent},
      {"mamba_* use_mamba_kernels ssm_* linear_* conv_* use_conv_bias time_step_* chunk_size expand n_groups "
       "full_attention_interval hybrid_override_pattern layers_block_type attn_layer_*",
       kRecurrent},
      {"attn_output_gate output_gate_type", {"a gate on attention's output", kLayer}},
      {"parallel_attn use_parallel_residual", kParallel},
      {"apply_residual_connection_post_layernorm", kOtherNorms},
      {"clip_qkv", {"clipping of the queries, keys and values", kLayer}},
      {"attn_temperature_tuning attn_scale floor_scale attention_value_scale scale_depth",
       {"multipliers of the residual or other activations", kLayer}},
      {"hc_*", {"several residual streams", kLayer}},
      {"num_kv_shared_layers", {"layers that read another layer's cache", kLayer}},
      {"hidden_size_per_layer_input", {"an embedding for each layer", kLayer}},
      {"add_cross_attention is_encoder_decoder cross_attention_layers", {"cross-attention", kLayer}},
      {"block_configs global_head_dim num_global_key_value_heads attention_k_eq_v swa_*head*", kMixedHeads},
      {"index_* indexer_*", kIndexer},
      {"compress_ratios", {"compressed attention", kAttention}},
      {"sparse_attention_config blocksparse_*", {"sparse attention", kAttention}},
      {"add_*_sink_bias", {"sinks in some layers", kAttention, "sinks"}},
      {"alibi", kAlibi},
      {"scale_attn_by_inverse_layer_idx softmax_scale", {"another scale of the scores", kAttention, "score_scale"}},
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
    "tf_legacy_loss problem_type id2label label2id num_labels summary_* router_aux_loss_coef router_jitter_noise "
    "aux_loss_alpha seq_aux ep_size "
    // Positions, where they change no work.
    "*max_position_embeddings max_seq_len max_sequence_length model_max_length seq_length n_positions n_ctx "
    "initial_context_length rope_interleave* original_rope use_mrope rope_local_base_freq *_rope_theta "
    // The embedding, the output head, other modalities, and layers that only draft tokens.
    "*_token_id *_token_ids *_token_index tie_* lm_head_bias final_logit_softcapping logit_scale logits_scaling "
    "dim_model_base scale_emb embedding_multiplier vocab_size_per_layer_input vision_config audio_config "
    "num_image_tokens num_nextn_predict_layers mtp_* use_mtp num_mtp_modules "
    // Generation.
    "output_router_logits output_attentions output_hidden_states output_scores output_past return_dict* "
    "num_logits_to_keep do_sample "
    "temperature top_k top_p typical_p *_penalty max_length min_length num_beam* num_return_sequences early_stopping "
    "*no_repeat_ngram_size bad_words_ids *suppress_tokens remove_invalid_values prefix task_specific_params";

}  // namespace

bool matches_any(std::string_view patterns, const std::string& name) {
  for (std::size_t first = 0; first < patterns.size();) {
    const std::string_view pattern = patterns.substr(first, patterns.find(' ', first) - first);
    // Most patterns are plain names, and every layer of a model asks.
    const bool is_plain = pattern.find_first_of("*[") == std::string_view::npos;
    if (is_plain ? pattern == name : fnmatch(std::string(pattern).c_str(), name.c_str(), 0) == 0) return true;
    first += pattern.size() + 1;
  }
  return false;
}

const ModelFeature* feature_of_field(const std::string& field) {
  for (const FieldRule& rule : field_rules()) {
    if (matches_any(rule.fields, field)) return &rule.feature;
  }
  return nullptr;
}

bool is_harmless_field(const std::string& field) { return matches_any(kHarmlessFields, field); }

}  // namespace attnsim
