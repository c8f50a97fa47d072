// The families that have no golden layer, against a second implementation. It follows `transformers` step by step, for
// one token at a time in double precision: nothing is reordered, folded or absorbed as in the list of operations.
#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "tests/kernels/workloads/layer/layer_setup.h"
#include "tests/kernels/workloads/layer/tensor_file.h"

namespace attnsim::test {
namespace {

using Vec = std::vector<double>;

Vec combine(Vec left, const Vec& right, const std::function<double(double, double)>& function) {
  std::ranges::transform(left, right, left.begin(), function);
  return left;
}
Vec plus(const Vec& left, const Vec& right) { return combine(left, right, std::plus()); }
Vec times(const Vec& values, double factor) { return combine(values, Vec(values.size(), factor), std::multiplies()); }
double dot(const Vec& left, const Vec& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}
Vec cut(const Vec& all, std::size_t first, std::size_t count) { return {&all[first], &all[first] + count}; }
Vec followed_by(Vec front, const Vec& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}
double logistic(double x) { return 1 / (1 + std::exp(-x)); }
double silu_times(double gate, double up) { return gate * logistic(gate) * up; }
double gelu_times(double x, double up) {
  return x / 2 * (1 + std::tanh(0.7978845608 * (x + 0.044715 * x * x * x))) * up;
}
Vec unit_rms(const Vec& x) { return times(x, 1 / std::sqrt(dot(x, x) / static_cast<double>(x.size()) + 1e-6)); }
Vec softmax(Vec x) {
  for (double& value : x) value = std::exp(value);
  return times(x, 1 / std::accumulate(x.begin(), x.end(), 0.0));
}
std::vector<std::size_t> largest(const Vec& scores, std::size_t count) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t index) { return scores[index]; });
  order.resize(count);
  return order;
}

/// Pair i of the first `columns` turns by position x theta^(-2i / columns), if i is below `turning`.
Vec turned(Vec x, double position, double theta, std::size_t columns, bool neighbours, std::size_t turning = SIZE_MAX) {
  for (std::size_t i = 0; i < std::min(columns / 2, turning); ++i) {
    const double angle = position * std::pow(theta, -2.0 * static_cast<double>(i) / static_cast<double>(columns));
    double& a = x[neighbours ? 2 * i : i];
    double& b = x[neighbours ? 2 * i + 1 : i + columns / 2];
    std::tie(a, b) = std::pair(a * std::cos(angle) - b * std::sin(angle), b * std::cos(angle) + a * std::sin(angle));
  }
  return x;
}

class TextbookLayer : public testing::Test {
 protected:
  static constexpr std::size_t kHidden = 32;
  static constexpr std::size_t kHeads = 4;
  static constexpr std::size_t kDim = 16;
  static constexpr std::size_t kTokens = 14;
  static constexpr std::size_t kExperts = 8;
  static constexpr std::size_t kWidth = 24;  ///< Of an expert.

  /// One head's query, key or value, from the normed input at a position.
  using Head = std::function<Vec(const Vec& x, std::size_t head, double position)>;

  /// Makes the tensor when it is first asked for. Its name is the seed, since compilers order arguments differently.
  const Vec& tensor(const std::string& name, const std::vector<std::size_t>& shape, double mean, double deviation) {
    if (tensors_.contains(name)) return tensors_[name];
    const auto count = std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
    std::vector<float> values = Matrix::random(std::hash<std::string>()(name), 1, count).to_array().values;
    for (float& value : values) value = static_cast<float>(mean + deviation * value);
    file_.add(prefix_ + name, "F32", shape, values);
    return tensors_[name] = Vec(values.begin(), values.end());
  }

  Vec linear(const std::string& module, const Vec& x, std::size_t outputs) {
    const Vec& weights = tensor(module + ".weight", {outputs, x.size()}, 0, 1 / std::sqrt(x.size()));
    Vec y(outputs);
    for (std::size_t i = 0; i < outputs; ++i) y[i] = dot(cut(weights, i * x.size(), x.size()), x);
    return y;
  }

  Vec stacked(const std::string& name, std::size_t expert, const Vec& x, std::size_t outputs, bool has_inputs_first) {
    const Vec& weights =
        tensor(name, {kExperts, has_inputs_first ? x.size() : outputs, has_inputs_first ? outputs : x.size()}, 0,
               1 / std::sqrt(x.size()));
    Vec y(outputs);
    for (std::size_t i = 0; i < outputs * x.size(); ++i) {
      const auto [in, out] =
          has_inputs_first ? std::pair(i / outputs, i % outputs) : std::pair(i % x.size(), i / x.size());
      y[out] += x[in] * weights[expert * outputs * x.size() + i];
    }
    return y;
  }

  Vec norm(const std::string& module, const Vec& x) {
    const Vec& weights = tensor(module + ".weight", {x.size()}, 1 - gain_offset_, 0.3);
    return combine(unit_rms(x), weights, [&](double value, double weight) { return value * (gain_offset_ + weight); });
  }

  Vec mlp(const std::string& module, const Vec& x, std::size_t width) {
    const Vec gates = linear(module + ".gate_proj", x, width);
    return linear(module + ".down_proj", combine(gates, linear(module + ".up_proj", x, width), gate_), kHidden);
  }

  Vec stacked_expert(const std::string& module, std::size_t expert, const Vec& x, bool has_inputs_first) {
    const Vec both = stacked(module + ".gate_up_proj", expert, x, 2 * kWidth, has_inputs_first);
    const Vec hidden = combine(cut(both, 0, kWidth), cut(both, kWidth, kWidth), gate_);
    return stacked(module + ".down_proj", expert, hidden, kHidden, has_inputs_first);
  }

  /// The head's part of a projection for `heads` heads, which the query heads share evenly.
  Vec head_of(const std::string& name, const Vec& x, std::size_t head, std::size_t heads, std::size_t dim = kDim) {
    return cut(linear("self_attn." + name, x, heads * dim), head * heads / kHeads * dim, dim);
  }

  Vec token(std::size_t position) const { return {row_of(input_, position).begin(), row_of(input_, position).end()}; }
  Vec last() const { return token(kTokens - 1); }
  Vec normed(std::size_t position) { return norm("input_layernorm", token(position)); }

  /// All heads' results for the last token, which sees the positions from `first` on.
  Vec attention(const Head& query, const Head& key, const Head& value, double scale, std::size_t first) {
    Vec all;
    for (std::size_t head = 0; head < kHeads; ++head) {
      Vec scores;
      for (std::size_t at = first; at < kTokens; ++at)
        scores.push_back(scale * dot(query(normed(kTokens - 1), head, kTokens - 1), key(normed(at), head, at)));
      Vec sum(value(normed(0), head, 0).size());
      for (std::size_t at = first; at < kTokens; ++at)
        sum = plus(sum, times(value(normed(at), head, at), softmax(scores)[at - first]));
      all = followed_by(all, sum);
    }
    return all;
  }
  Vec projected(const Vec& heads) { return linear("self_attn.o_proj", heads, kHidden); }
  Head plain_values() {
    return [this](const Vec& x, auto head, auto) { return head_of("v_proj", x, head, 2); };
  }

  /// `fields` go with the sizes into the text part of a multimodal config.
  void expect_output(const Vec& expected, const std::string& fields, int index) {
    folder_.write("model.safetensors", file_.bytes());
    folder_.write("config.json", fmt::format(R"({{"text_config": {{"hidden_size": 32, "num_attention_heads": 4,
        "num_key_value_heads": 2, "head_dim": 16, "num_hidden_layers": 12, "rms_norm_eps": 1e-6, {}}}}})",
                                             fields));
    const std::string input = folder_.write("input.npy", to_npy({{1, kTokens, kHidden}, input_.values}));
    const Array output =
        output_of(layer_with(fmt::format("weights={} input={} layer_index={}", folder_.path(), input, index)));
    EXPECT_LT(relative_error(output, {{1, kHidden}, {expected.begin(), expected.end()}}), 0.008);
  }

  Vec gemma3(double theta, double slowing, std::size_t first) {
    gain_offset_ = 1;
    gate_ = gelu_times;
    const auto head = [&](const std::string& name, std::size_t heads) -> Head {
      return [=, this](const Vec& x, auto index, auto at) {
        const Vec own = norm("self_attn." + name + "_norm", head_of(name + "_proj", x, index, heads));
        return turned(own, at / slowing, theta, kDim, false);
      };
    };
    const Vec heads = attention(head("q", 4), head("k", 2), plain_values(), 1 / std::sqrt(9), first);
    const Vec stream = plus(last(), norm("post_attention_layernorm", projected(heads)));
    return plus(stream, norm("post_feedforward_layernorm", mlp("mlp", norm("pre_feedforward_layernorm", stream), 40)));
  }

  Vec gemma4(bool is_full) {
    gate_ = gelu_times;
    const std::size_t dim = is_full ? 32 : kDim;
    const std::size_t kv_heads = is_full ? 1 : 2;
    const auto head = [&](const std::string& name, std::size_t heads) -> Head {
      return [=, this](const Vec& x, auto index, auto at) {
        const Vec own = norm("self_attn." + name + "_norm", head_of(name + "_proj", x, index, heads, dim));
        return is_full ? turned(own, at, 1e6, dim, false, dim / 8) : turned(own, at, 1e4, dim, false);
      };
    };
    const Head value = [&](const Vec& x, auto index, auto) {
      return unit_rms(head_of(is_full ? "k_proj" : "v_proj", x, index, kv_heads, dim));
    };
    const Vec heads = attention(head("q", 4), head("k", kv_heads), value, 1, is_full ? 0 : kTokens - 5);
    const Vec stream = plus(last(), norm("post_attention_layernorm", projected(heads)));

    const Vec dense = norm("post_feedforward_layernorm_1", mlp("mlp", norm("pre_feedforward_layernorm", stream), 40));
    const Vec scaled = combine(unit_rms(stream), tensor("router.scale", {kHidden}, 6, 2), std::multiplies());
    const Vec scores = softmax(linear("router.proj", times(scaled, 1 / std::sqrt(kHidden)), kExperts));
    const std::vector<std::size_t> chosen = largest(scores, 2);
    Vec routed(kHidden);
    for (const std::size_t expert : chosen) {
      const double weight = scores[expert] / (scores[chosen[0]] + scores[chosen[1]]) *
                            tensor("router.per_expert_scale", {kExperts}, 1, 0.5)[expert];
      routed = plus(
          routed, times(stacked_expert("experts", expert, norm("pre_feedforward_layernorm_2", stream), false), weight));
    }
    const Vec both = plus(dense, norm("post_feedforward_layernorm_2", routed));
    return times(plus(stream, norm("post_feedforward_layernorm", both)), tensor("layer_scalar", {1}, 0.5, 0)[0]);
  }

  Vec llama4(bool has_rope) {
    const auto head = [&](const std::string& name, std::size_t heads) -> Head {
      return [=, this](const Vec& x, auto index, auto at) {
        const Vec own = head_of(name, x, index, heads);
        if (has_rope) return unit_rms(turned(own, at, 5e5, kDim, true));
        return heads == kHeads ? times(own, 1 + 0.5 * std::log(std::floor((at + 1) / 7) + 1)) : own;
      };
    };
    const Vec heads = attention(head("q_proj", 4), head("k_proj", 2), plain_values(), 0.25, has_rope ? 10 : 0);
    const Vec stream = plus(last(), projected(heads));
    const Vec x = norm("post_attention_layernorm", stream);
    if (has_rope) return plus(stream, mlp("feed_forward", x, 40));
    const Vec logits = linear("feed_forward.router", x, kExperts);
    const std::size_t expert = largest(logits, 1)[0];
    const Vec routed = stacked_expert("feed_forward.experts", expert, times(x, logistic(logits[expert])), true);
    return plus(plus(stream, routed), mlp("feed_forward.shared_expert", x, kWidth));
  }

  std::string prefix_;
  double gain_offset_ = 0;
  std::function<double(double, double)> gate_ = silu_times;

 private:
  Array input_ = Matrix::random(1000, kTokens, kHidden).to_array();
  std::map<std::string, Vec> tensors_;
  TensorFile file_;
  TempDir folder_;
};

const std::string kGemma3Fields = R"("model_type": "gemma3_text", "intermediate_size": 40, "sliding_window": 5,
    "query_pre_attn_scalar": 9, "rope_local_base_freq": 100, "rope_scaling": {"rope_type": "linear", "factor": 8})";

TEST_F(TextbookLayer, Gemma3WithAWindow) {
  prefix_ = "language_model.model.layers.1.";
  expect_output(gemma3(100, 1, kTokens - 5), kGemma3Fields, 1);
}

TEST_F(TextbookLayer, Gemma3WithoutOne) {
  prefix_ = "language_model.model.layers.5.";
  expect_output(gemma3(1e6, 8, 0), kGemma3Fields, 5);
}

const std::string kGemma4Fields = R"("model_type": "gemma4_text", "intermediate_size": 40, "sliding_window": 5,
    "global_head_dim": 32, "num_global_key_value_heads": 1, "attention_k_eq_v": true, "enable_moe_block": true,
    "num_experts": 8, "top_k_experts": 2, "moe_intermediate_size": 24, "use_bidirectional_attention": "vision")";

TEST_F(TextbookLayer, Gemma4WithAWindow) {
  prefix_ = "model.language_model.layers.0.";
  expect_output(gemma4(false), kGemma4Fields, 0);
}

TEST_F(TextbookLayer, Gemma4WithValuesFromItsKeys) {
  prefix_ = "model.language_model.layers.11.";
  expect_output(gemma4(true), kGemma4Fields, 11);
}

const std::string kLlama4Fields = R"("model_type": "llama4_text", "intermediate_size": 24, "intermediate_size_mlp": 40,
    "num_local_experts": 8, "interleave_moe_layer_step": 2, "attention_chunk_size": 10, "floor_scale": 7, "attn_scale": 0.5)";

TEST_F(TextbookLayer, Llama4ChunkedAndDense) {
  prefix_ = "language_model.model.layers.0.";
  expect_output(llama4(true), kLlama4Fields, 0);
}

TEST_F(TextbookLayer, Llama4WithExpertsAndNoRope) {
  prefix_ = "language_model.model.layers.3.";
  expect_output(llama4(false), kLlama4Fields, 3);
}

TEST_F(TextbookLayer, Qwen3NextsFullAttention) {
  prefix_ = "model.layers.3.";
  gain_offset_ = 1;
  const Head query = [&](const Vec& x, auto head, auto at) {
    return turned(norm("self_attn.q_norm", cut(head_of("q_proj", x, head, 4, 2 * kDim), 0, kDim)), at, 1e4, 4, false);
  };
  const Head key = [&](const Vec& x, auto head, auto at) {
    return turned(norm("self_attn.k_norm", head_of("k_proj", x, head, 2)), at, 1e4, 4, false);
  };
  Vec gates;
  for (std::size_t head = 0; head < kHeads; ++head)
    gates = followed_by(gates, cut(head_of("q_proj", normed(kTokens - 1), head, 4, 2 * kDim), kDim, kDim));
  const Vec heads = combine(attention(query, key, plain_values(), 0.25, 0), gates,
                            [](double value, double gate) { return value * logistic(gate); });
  const Vec stream = plus(last(), projected(heads));
  const Vec x = norm("post_attention_layernorm", stream);
  const Vec scores = softmax(linear("mlp.gate", x, kExperts));
  const std::vector<std::size_t> chosen = largest(scores, 2);
  Vec sum = times(mlp("mlp.shared_expert", x, 40), logistic(linear("mlp.shared_expert_gate", x, 1)[0]));
  for (const std::size_t expert : chosen) {
    const double weight = scores[expert] / (scores[chosen[0]] + scores[chosen[1]]);
    sum = plus(sum, times(mlp(fmt::format("mlp.experts.{}", expert), x, kWidth), weight));
  }
  expect_output(plus(stream, sum), R"("model_type": "qwen3_next", "num_experts": 8, "num_experts_per_tok": 2,
      "moe_intermediate_size": 24, "shared_expert_intermediate_size": 40, "linear_conv_kernel_dim": 4)",
                3);
}

TEST_F(TextbookLayer, DeepSeekV2WithOneProjectionOfItsQueries) {
  prefix_ = "model.layers.0.";
  const auto compressed = [&](const Vec& x) { return linear("self_attn.kv_a_proj_with_mqa", x, 20 + 8); };
  const auto expanded = [&](const Vec& x, std::size_t head) {
    return head_of("kv_b_proj", norm("self_attn.kv_a_layernorm", cut(compressed(x), 0, 20)), head, 4, 12 + 6);
  };
  const Head query = [&](const Vec& x, auto head, auto at) {
    const Vec own = head_of("q_proj", x, head, 4, 12 + 8);
    return followed_by(cut(own, 0, 12), turned(cut(own, 12, 8), at, 1e4, 8, true));
  };
  const Head key = [&](const Vec& x, auto head, auto at) {
    return followed_by(cut(expanded(x, head), 0, 12), turned(cut(compressed(x), 20, 8), at, 1e4, 8, true));
  };
  const Head value = [&](const Vec& x, auto head, auto) { return cut(expanded(x, head), 12, 6); };
  const Vec stream = plus(last(), projected(attention(query, key, value, 1 / std::sqrt(12 + 8), 0)));
  const Vec x = norm("post_attention_layernorm", stream);
  const Vec scores = softmax(linear("mlp.gate", x, kExperts));
  // The best expert's group of four is the only one kept.
  const std::size_t first = largest(scores, 1)[0] / 4 * 4;
  Vec sum = mlp("mlp.shared_experts", x, 2 * kWidth);
  for (const std::size_t within : largest(cut(scores, first, 4), 3))
    sum = plus(sum, times(mlp(fmt::format("mlp.experts.{}", first + within), x, kWidth), 4 * scores[first + within]));
  expect_output(plus(stream, sum), R"("model_type": "deepseek_v2", "q_lora_rank": null, "kv_lora_rank": 20,
      "qk_nope_head_dim": 12, "qk_rope_head_dim": 8, "v_head_dim": 6, "n_routed_experts": 8, "n_shared_experts": 2,
      "num_experts_per_tok": 3, "moe_intermediate_size": 24, "topk_method": "group_limited_greedy", "n_group": 2,
      "topk_group": 1, "routed_scaling_factor": 4)",
                0);
}

TEST_F(TextbookLayer, GraniteWithBiasesAndMultipliers) {
  prefix_ = "model.layers.0.";
  const auto biased = [&](const std::string& name, std::size_t heads, bool turns) -> Head {
    return [=, this](const Vec& x, auto head, auto at) {
      const Vec bias =
          cut(tensor("self_attn." + name + ".bias", {heads * kDim}, 0, 0.5), head * heads / kHeads * kDim, kDim);
      return turned(plus(head_of(name, x, head, heads), bias), at, 1e4, turns ? kDim : 0, false);
    };
  };
  const Vec heads = attention(biased("q_proj", 4, true), biased("k_proj", 2, true), biased("v_proj", 2, false), 0.1, 0);
  const Vec stream =
      plus(last(), times(plus(projected(heads), tensor("self_attn.o_proj.bias", {kHidden}, 0, 0.5)), 0.6));
  expect_output(plus(stream, times(mlp("mlp", norm("post_attention_layernorm", stream), 40), 0.6)),
                R"("model_type": "granite", "intermediate_size": 40, "attention_bias": true,
                   "attention_multiplier": 0.1, "residual_multiplier": 0.6)",
                0);
}

}  // namespace
}  // namespace attnsim::test
