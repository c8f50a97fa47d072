// One attention problem: its shape and its tensors. The queries are the last positions of each sequence.
#pragma once

#include <optional>

#include "kernels/plan/inputs.h"
#include "kernels/plan/settings.h"
#include "kernels/workloads/attention/tensor.h"

namespace attnsim {

/// For what neither a key nor a tensor sets.
struct WorkloadDefaults {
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
  std::uint32_t left_pad = 0;
  std::uint32_t page_size = 0;
  std::uint64_t seed = 0;
  DataFormat q_format = DataFormat::kBf16;
  DataFormat kv_format = DataFormat::kBf16;
  Tensor query;
  Tensor key;
  Tensor value;
  std::shared_ptr<const Probes> probes;  ///< The patterns in the three tensors; null if they have none.

  /// Throws InputError.
  static Workload from(Settings& settings, Inputs& inputs, const WorkloadDefaults& defaults = {});

  std::uint32_t group() const { return heads / kv_heads; }
  std::uint32_t longest_q() const;
  std::uint32_t longest_kv() const;
  /// Whether the sequences have equal lengths, with no window or padding.
  bool is_uniform() const;
  /// The first key that a query sees, and one past the last.
  std::pair<std::uint32_t, std::uint32_t> visible_keys(std::uint32_t sequence, std::uint32_t query_index) const;
  /// Of the two products, over the keys that each query sees.
  double flops() const;
  std::string describe() const;
};

std::vector<Key> attention_keys();

/// 0 to `count` - 1 in a seeded random order: where a paged cache keeps each logical page.
std::vector<std::uint32_t> shuffled_pages(std::uint32_t count, std::uint64_t seed);

}  // namespace attnsim
