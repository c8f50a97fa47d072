// What `layer`, `experts` and `step` ask of a chip: some lists of operations, to be run one after another.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernels/plan/outline.h"
#include "kernels/workloads/attention/check/precision.h"
#include "kernels/workloads/attention/workload.h"
#include "kernels/workloads/layer/operations.h"

namespace attnsim {

/// A layer, a part of one, or the last norm and the head. It starts from inputs of its own.
struct Block {
  /// Goes before the names of its stages and buffers: empty if it is alone, and else as "sliding.".
  std::string prefix;
  ops::Graph graph;
  /// The shape and the cache before the step, whose last `q_len` positions are stale. `query` is unused.
  std::optional<Workload> attention;
};

/// What a chip tells the model about itself.
struct BlockTarget {
  std::uint64_t capacity_bytes = 0;
  /// In memory, scales included.
  std::function<double(const WeightStorage&)> bytes_per_weight;
  /// The chip's own name for that format, such as "bfp8_b".
  std::function<std::string(const WeightStorage&)> name_of_format;
};

struct Blocks {
  std::vector<Block> blocks;  ///< The last one's output is the run's.
  Outline outline;            ///< The description, and all that the result says of the model, its memory and the step.
  double flops = 0;
};

/// Each throws InputError or NotModelled.
Blocks layer_blocks(Settings& settings, Inputs& inputs, const BlockTarget& target);
Blocks experts_blocks(Settings& settings, Inputs& inputs, const BlockTarget& target);
Blocks step_blocks(Settings& settings, Inputs& inputs, const BlockTarget& target);
std::vector<Key> layer_keys();
std::vector<Key> experts_keys();
std::vector<Key> step_keys();

/// What a run of one block left in the chip's memory.
struct BlockValues {
  /// [rows, columns], without padding. Nothing for one that was fused away or has since been overwritten.
  /// Attend's queries and the block's output must be there.
  std::function<std::optional<Array>(ops::ActivationId)> activation;
  Array appended_keys;  ///< [tokens, kv_heads x head_dim], read back from the cache.
  Array appended_values;
};

struct BlockTolerances {
  /// Of one product with `k` terms and weights stored so, any rounding of its input to a narrow format included.
  std::function<double(const WeightStorage&, std::uint32_t k)> product;
  double cache = 0;     ///< What rounding to the cache's format adds.
  Precision attention;  ///< Of the attention kernel, whose tolerance is worked out from it.
  double other = 0.01;  ///< Of each operation that is neither a product nor attention.
};

/// Judges each operation on the inputs that it had on the chip, and names the first that is wrong. `stored` is the
/// block with each weight replaced by what memory holds of it.
Check check_block(const Block& stored, const BlockValues& run, const BlockTolerances& tolerances);

}  // namespace attnsim
