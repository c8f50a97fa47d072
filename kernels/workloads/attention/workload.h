// One attention problem: its shape and its tensors. The queries are the last positions of each sequence.
#pragma once

#include <optional>

#include "kernels/plan/inputs.h"
#include "kernels/plan/settings.h"
#include "kernels/workloads/attention/features.h"
#include "kernels/workloads/attention/page_table.h"
#include "kernels/workloads/attention/tensor.h"

namespace attnsim {

/// The attention of one layer of a model. The fields are as in Workload.
struct ModelAttention {
  std::string name;
  std::uint32_t heads = 0;
  std::uint32_t kv_heads = 0;
  std::uint32_t head_dim = 0;
  std::uint32_t v_head_dim = 0;  ///< 0 if it is `head_dim`.
  std::uint32_t window = 0;
  std::uint32_t chunk = 0;
  float score_scale = 0;
  float soft_cap = 0;
  bool has_sinks = false;
  bool v_is_k = false;
};

/// For what neither a key nor a tensor sets.
struct WorkloadDefaults {
  AttentionFeatures features;           ///< Those that the kernel has. Any other is refused.
  std::string_view advice;              ///< What that refusal suggests.
  std::optional<ModelAttention> model;  ///< In place of what the key `model` names, which is then not read.
  /// In place of the files `key` and `value`, and so of `batch` and `kv_len`. With `v_is_k`, only the first.
  std::shared_ptr<const Array> key;
  std::shared_ptr<const Array> value;
  bool repeats_kv = false;              ///< Each head has keys and values of its own, whatever the model says.
  std::vector<std::size_t> mask_shape;  ///< [batch, 1, q_len, kv_len], or empty.
  bool queries_fill_cache = false;      ///< `q_len` is `kv_len`.
  /// How the kernel uses its inputs. Nothing if it changes them in a way that would spoil the patterns.
  std::optional<Probes::Options> probes = Probes::Options{};
};

/// A trace with an attachment of this name was recorded with `tensors=normal` as the default.
inline constexpr const char* kNormalTensorsMark = "normal-tensors";

struct Workload {
  std::string model;  ///< Empty if the keys or tensors have changed its shape.
  std::uint32_t batch = 1;
  std::uint32_t heads = 0;
  std::uint32_t kv_heads = 0;
  std::uint32_t head_dim = 0;
  std::uint32_t v_head_dim = 0;
  std::vector<std::uint32_t> q_len;  ///< For each sequence.
  std::vector<std::uint32_t> kv_len;
  bool causal = true;
  std::uint32_t window = 0;  ///< A query sees this many keys, its own included; 0 is all.
  std::uint32_t chunk = 0;   ///< Positions come in chunks of this many, and a query sees only its own; 0 is one chunk.
  float score_scale = 0;     ///< 0 is 1 / sqrt(head_dim). Kernels use `scale()`.
  float soft_cap = 0;        ///< A scaled score s becomes soft_cap x tanh(s / soft_cap); 0 is none.
  /// For each head, a logit that joins the softmax as it is, unscaled and uncapped, and has no value. Empty for none.
  std::vector<float> sinks;
  bool v_is_k = false;  ///< `value` is the first columns of `key`, and the cache holds only that.
  std::uint32_t left_pad = 0;
  std::uint32_t page_size = 0;
  std::shared_ptr<const PageTable> page_table;  ///< Null if the kernel shuffles its own.
  std::uint64_t seed = 0;
  DataFormat q_format = DataFormat::kBf16;
  DataFormat kv_format = DataFormat::kBf16;
  Tensor query;
  Tensor key;
  Tensor value;
  std::shared_ptr<const Probes> probes;  ///< The patterns in the three tensors; null if they have none.

  /// Throws InputError or NotModelled.
  static Workload from(Settings& settings, Inputs& inputs, const WorkloadDefaults& defaults = {});

  /// This with the queries of a step, and its new keys and values in the last `q_len` positions. Each array is
  /// [tokens, heads x width], with a sequence's tokens together. With `v_is_k`, `values` is not read.
  Workload after_append(Array queries, Array keys, Array values) const;
  /// Throws InputError if any of the last `rows[s]` positions of a sequence s lies in a shared page.
  void check_appending(const std::vector<std::uint32_t>& rows) const;

  /// What multiplies the product of a query and a key.
  float scale() const;
  std::uint32_t group() const { return heads / kv_heads; }
  std::uint32_t longest_q() const;
  std::uint32_t longest_kv() const;
  /// Whether the sequences have equal lengths, and no key that measured runs lack changes the work.
  bool is_uniform() const;
  /// The first key that a query sees, and one past the last.
  std::pair<std::uint32_t, std::uint32_t> visible_keys(std::uint32_t sequence, std::uint32_t query_index) const;
  /// One past the last query that is in the same chunk as this one.
  std::uint32_t end_of_chunk(std::uint32_t sequence, std::uint32_t query_index) const;
  /// Of the two products, over the keys that each query sees.
  double flops() const;
  std::string describe() const;
};

std::vector<Key> attention_keys();

/// 0 to `count` - 1 in a seeded random order: where a paged cache keeps each logical page.
std::vector<std::uint32_t> shuffled_pages(std::uint32_t count, std::uint64_t seed);

}  // namespace attnsim
