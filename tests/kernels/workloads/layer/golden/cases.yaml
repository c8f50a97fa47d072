# The cases of make_goldens.py. `config` has a text model's fields as published configs spell them, but for those that
# are "absent", and `wrapper` those of a multimodal model around it. `saving` goes to save_pretrained.
parts:
  - &tiny {hidden_size: 64, intermediate_size: 64, num_attention_heads: 4, num_key_value_heads: 2, head_dim: 32,
           num_hidden_layers: 1, vocab_size: 16, max_position_embeddings: 128, pad_token_id: 0, bos_token_id: 1,
           eos_token_id: 2}
  - &llama {<<: *tiny, model_type: llama}
  - &mistral {<<: *tiny, model_type: mistral, sliding_window: 12}
  - &yarn {rope_type: yarn, factor: 8.0, original_max_position_embeddings: 16}
  - &qwen2 {<<: *tiny, model_type: qwen2, head_dim: absent}
  - &qwen2_window {<<: *qwen2, num_hidden_layers: 2, use_sliding_window: true, sliding_window: 12, max_window_layers: 1}
  - &experts {num_experts: 6, num_experts_per_tok: 2, moe_intermediate_size: 32}
  - &qwen2_moe {<<: [*experts, *qwen2], model_type: qwen2_moe, shared_expert_intermediate_size: 48}
  - &qwen3_moe {<<: [*experts, *tiny], model_type: qwen3_moe}
  - &linear_layers {num_hidden_layers: 2, layer_types: [full_attention, linear_attention], linear_key_head_dim: 8,
                    linear_value_head_dim: 8, linear_num_key_heads: 1, linear_num_value_heads: 1}
  - &gemma2 {<<: *tiny, model_type: gemma2, num_hidden_layers: 2, sliding_window: 12, query_pre_attn_scalar: 24,
             attn_logit_softcapping: 3.0}
  - &gemma3 {<<: *tiny, model_type: gemma3_text, num_hidden_layers: 2, sliding_window: 12, sliding_window_pattern: 2,
             query_pre_attn_scalar: 24, rope_theta: 50000.0, rope_local_base_freq: 100.0,
             rope_scaling: {rope_type: linear, factor: 8.0}}
  - &gemma4 {<<: *tiny, model_type: gemma4_text, num_hidden_layers: 2, sliding_window: 12, head_dim: 16,
             global_head_dim: 32, hidden_size_per_layer_input: 0}
  - &gemma4_moe {<<: *gemma4, enable_moe_block: true, num_experts: 4, top_k_experts: 2, moe_intermediate_size: 16,
                 attention_k_eq_v: true, num_global_key_value_heads: 1}
  - &llama4 {<<: *tiny, model_type: llama4_text, num_local_experts: 3, intermediate_size: 32, intermediate_size_mlp: 64,
             attention_chunk_size: 16, floor_scale: 8, attn_scale: 0.4}
  - &gpt_oss {<<: *tiny, model_type: gpt_oss, num_hidden_layers: 2, sliding_window: 12, num_local_experts: 6,
              num_experts_per_tok: 2, rope_scaling: {<<: *yarn, truncate: false}}
  - &deepseek {<<: *tiny, model_type: deepseek_v3, head_dim: absent, num_key_value_heads: 4, kv_lora_rank: 64,
               q_lora_rank: 48, qk_rope_head_dim: 32, qk_nope_head_dim: 16, v_head_dim: 16, n_routed_experts: 8,
               num_experts_per_tok: 2, moe_intermediate_size: 16, n_group: 4, topk_group: 2, first_k_dense_replace: 0}
  - &deepseek_v2 {<<: *deepseek, model_type: deepseek_v2, n_shared_experts: 2, routed_scaling_factor: 2.0}
  - &kimi {<<: *deepseek, n_group: 1, topk_group: 1, routed_scaling_factor: 2.827,
           rope_scaling: {type: yarn, factor: 8.0, original_max_position_embeddings: 16, beta_fast: 1.0, beta_slow: 1.0,
                          mscale: 1.0, mscale_all_dim: 1.0}}
  - &vision {hidden_size: 16, intermediate_size: 16, num_hidden_layers: 1, num_attention_heads: 1, image_size: 8,
             patch_size: 4}
  - &qwen_vision {depth: 1, hidden_size: 16, intermediate_size: 16, num_heads: 1, patch_size: 2, out_hidden_size: 16}
  - &mrope {rope_type: default, mrope_section: [4, 6, 6], mrope_interleaved: true}

cases:
  llama_biases: {config: {<<: *llama, attention_bias: true, mlp_bias: true, tie_word_embeddings: true}}
  llama_linear: {config: {<<: *llama, rope_scaling: {type: linear, factor: 4.0}}, dtype: float16}
  llama_dynamic: {config: {<<: *llama, max_position_embeddings: 16, rope_scaling: {type: dynamic, factor: 4.0}}}
  llama_yarn: {config: {<<: *llama, rope_scaling: {<<: *yarn, attention_factor: 1.1, beta_fast: 4.0}}, dtype: float32}
  llama_longrope:
    keeps_head_dim: true
    config: {<<: *llama, head_dim: 8, rope_scaling: {rope_type: longrope, original_max_position_embeddings: 16,
             short_factor: [1.0, 1.1, 1.2, 1.3], long_factor: [1.5, 2.0, 4.0, 8.0]}}
  llama_shards: {config: {<<: *llama, num_hidden_layers: 12}, layer_index: 1, saving: {max_shard_size: 40KB}}
  llama_prefill: {config: *llama, q_len: 40}
  mistral: {config: *mistral}
  mistral_speculation: {config: *mistral, q_len: 4}
  mistral_full: {config: {<<: *mistral, sliding_window: null}}
  ministral: {config: {<<: *mistral, model_type: ministral, num_hidden_layers: 2,
                       layer_types: [full_attention, sliding_attention]}, layer_index: 1}
  ministral3: {config: {<<: *tiny, model_type: ministral3, rope_parameters: {<<: *yarn, rope_theta: 10000.0, mscale: 1.0,
                        mscale_all_dim: 1.0, llama_4_scaling_beta: 0.4}}}
  granite: {config: {<<: *qwen2, model_type: granite, attention_multiplier: 0.2, residual_multiplier: 0.3}}
  mixtral_window: {config: {<<: *mistral, model_type: mixtral, num_local_experts: 3, num_experts_per_tok: 2}}
  mixtral_stacked: {config: {<<: *tiny, model_type: mixtral, num_local_experts: 3, num_experts_per_tok: 2},
                    saving: {save_original_format: false}}

  qwen2: {config: *qwen2}
  qwen2_full: {config: *qwen2_window}
  qwen2_sliding: {config: *qwen2_window, layer_index: 1}
  qwen2_moe: {config: *qwen2_moe}
  qwen2_moe_first: {config: {<<: [*qwen2_moe, *qwen2_window], num_hidden_layers: 2, max_window_layers: 2}}
  qwen2_moe_second: {config: {<<: [*qwen2_moe, *qwen2_window], num_hidden_layers: 2}, layer_index: 1}
  qwen3_yarn: {config: {<<: *tiny, model_type: qwen3, attention_bias: true, rope_scaling: *yarn}}
  qwen3_sliding: {config: {<<: *qwen2_window, model_type: qwen3, head_dim: 32}, layer_index: 1}
  qwen3_moe: {config: {<<: *qwen3_moe, norm_topk_prob: true}}
  qwen3_moe_unnormed: {config: {<<: *qwen3_moe, use_sliding_window: true, sliding_window: 12}}
  qwen3_moe_dense: {config: {<<: *qwen3_moe, num_hidden_layers: 2, mlp_only_layers: [1]}, layer_index: 1}
  qwen3_moe_step: {config: {<<: *qwen3_moe, num_hidden_layers: 3, decoder_sparse_step: 2}, layer_index: 1, q_len: 3}
  qwen3_next: {config: {<<: [*linear_layers, *qwen2_moe], model_type: qwen3_next, head_dim: 32}}
  qwen3_5: {config: {<<: [*linear_layers, *tiny], model_type: qwen3_5_text}, keeps_head_dim: true}

  gemma: {config: {<<: *tiny, model_type: gemma, num_key_value_heads: 1}}
  gemma_gelu: {config: {<<: *tiny, model_type: gemma, hidden_act: gelu}}
  gemma2_sliding: {config: *gemma2, q_len: 3}
  gemma2_full: {config: *gemma2, layer_index: 1}
  gemma3_sliding: {config: *gemma3}
  gemma3_full: {config: *gemma3, layer_index: 1}
  gemma3_soft_cap: {config: {<<: *gemma3, attn_logit_softcapping: 2.0}}
  gemma4_sliding: {config: *gemma4}
  gemma4_full: {config: *gemma4, layer_index: 1}
  gemma4_wide: {config: {<<: *gemma4, global_head_dim: 512, attention_k_eq_v: true}, layer_index: 1}
  gemma4_moe_sliding: {config: *gemma4_moe}
  gemma4_moe_full: {config: *gemma4_moe, layer_index: 1}
  gemma4_small:
    config: {<<: *gemma4, hidden_size: 24, intermediate_size: 16, num_attention_heads: 2, num_key_value_heads: 1,
             hidden_size_per_layer_input: 8, vocab_size_per_layer_input: 12, num_hidden_layers: 4,
             num_kv_shared_layers: 2, use_double_wide_mlp: true,
             layer_types: [sliding_attention, full_attention, sliding_attention, full_attention]}
  gemma4_unified: {config: {<<: *gemma4, model_type: gemma4_unified_text, hidden_size_per_layer_input: absent,
                            attention_k_eq_v: true, num_global_key_value_heads: 1}, layer_index: 1}

  llama4_chunked: {config: *llama4}
  llama4_nope: {config: {<<: *llama4, no_rope_layers: [0]}}
  llama4_fourth: {config: {<<: *llama4, num_hidden_layers: 4, interleave_moe_layer_step: 2}, layer_index: 3}
  llama4_across_chunks: {config: *llama4, q_len: 12}
  llama4_dense: {config: {<<: *llama4, interleave_moe_layer_step: 2, use_qk_norm: false}}
  llama4_top2: {config: {<<: *llama4, num_experts_per_tok: 2}}
  llama4_scaled: {config: {<<: *llama4, rope_scaling: {rope_type: llama3, factor: 16.0, low_freq_factor: 1.0,
                           high_freq_factor: 1.0, original_max_position_embeddings: 32}}}
  gpt_oss_sliding: {config: *gpt_oss, q_len: 3}
  gpt_oss_full: {config: *gpt_oss, layer_index: 1}

  deepseek_dense: {config: {<<: *deepseek, num_hidden_layers: 2, first_k_dense_replace: 1}}
  deepseek_plain_queries: {config: {<<: *deepseek, q_lora_rank: null, n_shared_experts: 2, norm_topk_prob: false}}
  deepseek_halves: {config: {<<: *deepseek, rope_interleave: false, attention_bias: true}, q_len: 3}
  deepseek_v2_greedy: {config: {<<: *deepseek_v2, q_lora_rank: null, n_group: 1, topk_group: 1,
                                rope_scaling: {<<: *yarn, mscale: 0.707, mscale_all_dim: 0.707}}}
  deepseek_v2_groups: {config: {<<: *deepseek_v2, topk_method: group_limited_greedy}}
  kimi_k2: {config: *kimi}
  glm4_moe: {config: {<<: *tiny, model_type: glm4_moe, n_routed_experts: 8, num_experts_per_tok: 2, use_qk_norm: true,
                      moe_intermediate_size: 16, first_k_dense_replace: 0, attention_bias: true}}
  glm4_moe_lite: {config: {<<: *deepseek, model_type: glm4_moe_lite, first_k_dense_replace: absent,
                           num_hidden_layers: 2}, layer_index: 1}

  wrapped_llava: {config: *llama, wrapper: {model_type: llava, vision_config: *vision}}
  wrapped_mistral3: {config: *mistral, wrapper: {model_type: mistral3, vision_config: *vision}}
  wrapped_paligemma: {config: {<<: *gemma2, use_bidirectional_attention: false},
                      wrapper: {model_type: paligemma, vision_config: *vision}}
  wrapped_gemma3: {config: *gemma3, layer_index: 1,
                   wrapper: {model_type: gemma3, vision_config: *vision, mm_tokens_per_image: 4}}
  wrapped_gemma4: {config: {<<: *gemma4_moe, use_bidirectional_attention: vision}, wrapper: {model_type: gemma4}}
  wrapped_llama4: {config: *llama4, wrapper: {model_type: llama4, vision_config: {<<: *vision, vision_output_dim: 16,
                   projector_input_dim: 16, projector_output_dim: 16}}}
  wrapped_qwen2_5_vl:
    keeps_head_dim: true
    config: {<<: *qwen2, model_type: qwen2_5_vl_text, rope_scaling: {type: mrope, mrope_section: [2, 3, 3]}}
    wrapper: {model_type: qwen2_5_vl, vision_config: *qwen_vision}
  wrapped_qwen3_vl:
    keeps_head_dim: true
    config: {<<: *tiny, model_type: qwen3_vl_text, rope_scaling: *mrope}
    wrapper: {model_type: qwen3_vl, vision_config: *qwen_vision}
  wrapped_qwen3_vl_moe:
    keeps_head_dim: true
    config: {<<: *qwen3_moe, model_type: qwen3_vl_moe_text, rope_scaling: *mrope}
    wrapper: {model_type: qwen3_vl_moe, vision_config: *qwen_vision}
  wrapped_kimi_k25:  # transformers 5.17 would rename the text model's layers to blocks, as no published checkpoint does.
    {config: *kimi, wrapper: {model_type: kimi_k25, vision_config: *vision}, saving: {save_original_format: false}}
