#include "kernels/workloads/layer/footprint.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "kernels/workloads/attention/cache_size.h"

namespace attnsim {
namespace {

constexpr double kBf16Bytes = 2;

/// Sums the weights of operations.
class WeightCounter {
 public:
  WeightCounter(const ops::Graph& graph, std::function<double(const WeightStorage&)> bytes_per_weight)
      : graph_(graph), bytes_per_weight_(std::move(bytes_per_weight)) {
    for (const ops::Operation& operation : graph.operations) std::visit(*this, operation.work);
  }

  void operator()(const ops::Norm& norm) { add(norm.gains.columns, kBf16Bytes); }
  void operator()(const ops::Product& product) {
    for (const ops::Projection& part : product.parts) {
      add_product(product.input, part.result, 1, 1, bytes_per_weight_(product.storage));
      if (part.bias) add(part.bias->columns, kBf16Bytes);
    }
  }
  void operator()(const ops::HeadProduct& product) {
    const std::uint64_t count = std::uint64_t{graph_[product.input].columns()} * graph_[product.result].width;
    add(count, kBf16Bytes);
    flops += 2.0 * static_cast<double>(count) * graph_[product.result].rows;
  }
  void operator()(const ops::GroupedProduct& product) {
    const ops::Routing& routing = *product.routing;
    for (const ops::ExpertProjection& part : product.parts) {
      add_product(product.input, part.result, routing.experts, routing.per_token, bytes_per_weight_(product.storage));
      if (part.bias) add(graph_[part.result].columns(), kBf16Bytes, routing.experts, routing.per_token);
    }
  }
  void operator()(const auto& /*without_weights*/) {}

  WeightCount weights;
  double flops = 0;

 private:
  void add(std::uint64_t count, double bytes_each, std::uint32_t copies = 1, std::uint32_t active_copies = 1) {
    weights.parameters += count * copies;
    weights.active_parameters += count * active_copies;
    weights.bytes += static_cast<double>(count * copies) * bytes_each;
  }

  void add_product(ops::ActivationId input, ops::ActivationId result, std::uint32_t copies, std::uint32_t active_copies,
                   double bytes_each) {
    const std::uint64_t count = std::uint64_t{graph_[input].columns()} * graph_[result].columns();
    add(count, bytes_each, copies, active_copies);
    flops += 2.0 * static_cast<double>(count) * graph_[result].rows;
  }

  const ops::Graph& graph_;
  std::function<double(const WeightStorage&)> bytes_per_weight_;
};

/// A layer's operations hold its parameters, but for sinks and Gemma 4's scale for each expert, and they give gains of
/// 1 to the norms that have none.
std::uint64_t parameters_of_layer(const LayerSpec& spec, std::uint64_t in_operations) {
  std::uint64_t count = in_operations + (spec.experts && spec.mlp_size ? spec.experts->count : 0);
  if (!spec.attention) return count;
  const AttentionSpec& attention = *spec.attention;
  if (attention.has_sinks) count += attention.heads;
  if (attention.shares_cache) return count;
  if (attention.head_norm == HeadNorm::kWithoutGains) count -= std::uint64_t{2} * attention.head_dim;
  return attention.norms_values ? count - attention.v_head_dim : count;
}

/// What makes the layers' own embeddings: for each a table and a projection of the model's embedding, and one norm.
std::uint64_t layer_embedding_parameters(const std::vector<SettledKind>& kinds) {
  std::uint64_t count = 0;
  std::uint32_t gains = 0;
  for (const SettledKind& kind : kinds) {
    const LayerSpec& spec = kind.recipe.spec;
    if (!spec.embedding) continue;
    gains = spec.embedding->size;
    count += (std::uint64_t{spec.embedding->vocabulary} + spec.hidden_size) * spec.embedding->size * kind.count;
  }
  return count + gains;
}

/// With only the first `batch` sequences, each of at most `length` tokens.
CacheSize cache_of_model(const std::vector<SettledKind>& kinds, std::uint32_t batch, std::uint32_t length) {
  CacheSize all;
  for (const SettledKind& kind : kinds) {
    if (!kind.recipe.attention || kind.recipe.spec.attention.value().shares_cache) continue;
    Workload work = *kind.recipe.attention;
    if (batch < work.batch || length < work.longest_kv()) work.page_table = nullptr;
    work.batch = std::min(work.batch, batch);
    for (std::uint32_t& keys : work.kv_len) keys = std::min(keys, length);
    const CacheSize one = cache_size(work);
    all.bytes += one.bytes * kind.count;
    all.waste_bytes += one.waste_bytes * kind.count;
  }
  return all;
}

/// The largest value below `end` for which `fits` holds, if it holds for all smaller ones; 0 for none.
std::uint32_t largest_below(std::uint32_t end, const std::function<bool(std::uint32_t)>& fits) {
  std::uint32_t good = 0;
  while (good + 1 < end) {
    const std::uint32_t middle = good + (end - good) / 2;
    (fits(middle) ? good : end) = middle;
  }
  return good;
}

}  // namespace

WeightCount weights_of_model(const Model& model, const std::vector<SettledKind>& kinds, const WeightStorage& head,
                             const BlockTarget& target) {
  const std::uint32_t hidden_size = kinds.front().recipe.spec.hidden_size;
  const std::uint64_t table = std::uint64_t{hidden_size} * model.vocabulary;
  const std::uint64_t ends = (model.ties_embedding ? table : 2 * table) + hidden_size;
  // A narrower head is a copy even of a tied embedding.
  const double head_bytes = model.ties_embedding && head.bits == 16 ? 0 : target.bytes_per_weight(head);
  WeightCount all = {ends, ends, static_cast<double>(table) * (kBf16Bytes + head_bytes) + kBf16Bytes * hidden_size};
  const std::uint64_t of_embeddings = layer_embedding_parameters(kinds);
  all.parameters += of_embeddings;
  all.bytes += static_cast<double>(of_embeddings) * kBf16Bytes;
  for (const SettledKind& kind : kinds) {
    LayerRecipe recipe = kind.recipe;
    recipe.routing = {};
    const Block block = layer_block(recipe, {Matrix::random(0, 1, hidden_size), {0}});
    const WeightCount one = WeightCounter(block.graph, target.bytes_per_weight).weights;
    all.parameters += parameters_of_layer(recipe.spec, one.parameters) * kind.count;
    all.active_parameters += parameters_of_layer(recipe.spec, one.active_parameters) * kind.count;
    all.bytes += one.bytes * kind.count;
  }
  return all;
}

MemoryNeeds memory_of_model(const WeightCount& weights, const std::vector<SettledKind>& kinds,
                            const BlockTarget& target) {
  const CacheSize cache = cache_of_model(kinds, UINT32_MAX, UINT32_MAX);
  return {static_cast<std::uint64_t>(std::ceil(weights.bytes)), cache.bytes, cache.waste_bytes, target.capacity_bytes};
}

std::vector<std::string> smaller_caches(const MemoryNeeds& memory, const std::vector<SettledKind>& kinds) {
  const Workload& work = kinds.front().lengths;
  const auto fits = [&](std::uint32_t batch, std::uint32_t length) {
    const CacheSize cache = cache_of_model(kinds, batch, length);
    return memory.weight_bytes + cache.bytes + cache.waste_bytes <= memory.capacity_bytes;
  };
  std::vector<std::string> ways;
  if (const std::uint32_t batch = largest_below(work.batch, [&](auto some) { return fits(some, UINT32_MAX); }))
    ways.push_back(fmt::format("batch={}", batch));
  if (const std::uint32_t length = largest_below(work.longest_kv(), [&](auto some) { return fits(UINT32_MAX, some); }))
    ways.push_back(fmt::format("kv_len={}", length));
  return ways;
}

double flops_of(const Block& block) {
  const double of_products = WeightCounter(block.graph, [](const WeightStorage& /*storage*/) { return 0.0; }).flops;
  return of_products + (block.attention ? block.attention->flops() : 0);
}

}  // namespace attnsim
