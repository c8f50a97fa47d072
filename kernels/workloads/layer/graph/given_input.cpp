#include "kernels/workloads/layer/graph/given_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>
#include <utility>

#include "base/error.h"
#include "kernels/workloads/layer/evaluate.h"

namespace attnsim {
namespace {

std::vector<std::uint32_t> first_new_positions(const Workload& lengths) {
  std::vector<std::uint32_t> firsts(lengths.batch);
  std::ranges::transform(lengths.kv_len, lengths.q_len, firsts.begin(), std::minus());
  return firsts;
}

/// Drops from an operation the parts whose results are not `wanted`.
void keep_wanted_parts(ops::Operation& operation, const std::set<ops::ActivationId>& wanted) {
  if (auto* product = std::get_if<ops::Product>(&operation.work))
    std::erase_if(product->parts, [&](const ops::Projection& part) { return !wanted.contains(part.result); });
  if (auto* rope = std::get_if<ops::Rope>(&operation.work);
      rope != nullptr && !wanted.contains(rope->results.front())) {
    rope->inputs.erase(rope->inputs.begin());
    rope->results.erase(rope->results.begin());
  }
}

/// The rows that a layer appends for some tokens.
class CacheRows {
 public:
  CacheRows(Block block, std::vector<std::uint32_t> counts) : block_(std::move(block)), counts_(std::move(counts)) {
    std::size_t rows = 0;
    for (const std::uint32_t count : counts_) first_rows_.push_back(std::exchange(rows, rows + count));
    keep_what_append_needs();
  }

  /// Null past the earlier tokens of that sequence.
  const float* row(bool is_of_values, std::uint32_t sequence, std::uint32_t head, std::uint64_t position) {
    if (position >= counts_[sequence]) return nullptr;
    const ops::ActivationId id = is_of_values ? append_.values.value_or(append_.keys) : append_.keys;
    std::call_once(is_evaluated_, [this] {
      values_ = evaluate_block(block_);
      std::erase_if(values_,
                    [this](const auto& one) { return one.first != append_.keys && one.first != append_.values; });
    });
    return &row_of(values_.at(id), first_rows_[sequence] + position)[std::size_t{head} * block_.graph[id].width];
  }

 private:
  void keep_what_append_needs() {
    std::vector<ops::Operation> all = std::exchange(block_.graph.operations, {});
    while (!std::holds_alternative<ops::Append>(all.back().work)) all.pop_back();
    append_ = std::get<ops::Append>(all.back().work);
    std::set<ops::ActivationId> wanted = {append_.keys, append_.values.value_or(append_.keys)};
    for (; !all.empty(); all.pop_back()) {
      if (std::ranges::none_of(results_of(all.back()), [&](auto id) { return wanted.contains(id); })) continue;
      keep_wanted_parts(all.back(), wanted);
      for (const ops::ActivationId id : inputs_of(all.back())) wanted.insert(id);
      block_.graph.operations.insert(block_.graph.operations.begin(), all.back());
    }
  }

  Block block_;
  std::vector<std::uint32_t> counts_;
  std::vector<std::size_t> first_rows_;
  ops::Append append_;
  std::once_flag is_evaluated_;
  Activations values_;
};

}  // namespace

GivenInput::GivenInput(const std::string& path, Inputs& inputs) : path_(path) {
  const NpyView view(inputs.file(path), path);
  if (view.shape().size() != 3 || view.size() == 0) {
    throw InputError("input", fmt::format("input must be [batch, tokens, hidden], but {} has shape {}", path,
                                          shape_text(view.shape())));
  }
  array_ = std::make_shared<const Array>(view.to_array());
  const auto bad = std::ranges::find_if(array_->values, [](float value) { return !std::isfinite(value); });
  if (bad != array_->values.end()) {
    throw InputError("input", fmt::format("{} holds {} at element {}; inputs must be finite as float32", path, *bad,
                                          bad - array_->values.begin()));
  }
}

void GivenInput::check_covers(const Workload& lengths, const LayerSpec& spec) const {
  const auto refuse = [&](std::string_view key, std::uint32_t value) {
    throw InputError("input", fmt::format("{} is {}, but the [batch, tokens, hidden] of {} is {}", key, value, path_,
                                          shape_text(array_->shape)));
  };
  if (spec.attention && spec.attention->shares_cache)
    throw NotModelled("input for a layer that reads another layer's cache; layer_index picks one that has its own");
  const std::size_t width = array_->shape[2];
  const bool has_embedding = spec.embedding && width == std::size_t{spec.hidden_size} + spec.embedding->size;
  if (!has_embedding && width != spec.hidden_size) refuse("the hidden size", spec.hidden_size);
  if (spec.embedding && !has_embedding && (spec.mlp_size || spec.experts)) {
    throw NotModelled(fmt::format("making the layer's own embedding of the tokens; add its {} values to each in {}",
                                  spec.embedding->size, path_));
  }
  if (lengths.batch != batch()) refuse("batch", lengths.batch);
  if (lengths.longest_kv() > tokens()) refuse("kv_len", lengths.longest_kv());
}

Tokens GivenInput::tokens_between(const std::vector<std::uint32_t>& firsts, const std::vector<std::uint32_t>& ends,
                                  std::uint32_t hidden_size) const {
  Tokens some;
  const auto rows = std::make_shared<std::vector<std::size_t>>();
  for (std::size_t sequence = 0; sequence < batch(); ++sequence) {
    for (std::uint32_t position = firsts[sequence]; position < ends[sequence]; ++position) {
      some.positions.push_back(position);
      rows->push_back(sequence * tokens() + position);
    }
  }
  const auto columns = [&](std::size_t first, std::size_t end) {
    return matrix_of(rows->size(), end - first, [rows, first, array = array_](auto row, auto column) {
      return array->values[(*rows)[row] * array->shape[2] + first + column];
    });
  };
  some.values = columns(0, hidden_size);
  if (array_->shape[2] > hidden_size) some.embedding = columns(hidden_size, array_->shape[2]);
  return some;
}

Tokens GivenInput::step(const Workload& lengths, std::uint32_t hidden_size) const {
  return tokens_between(first_new_positions(lengths), lengths.kv_len, hidden_size);
}

void GivenInput::fill_cache(LayerRecipe& recipe) const {
  Workload& work = recipe.attention.value();
  const std::vector<std::uint32_t> counts = first_new_positions(work);
  const Tokens earlier = tokens_between(std::vector<std::uint32_t>(batch()), counts, recipe.spec.hidden_size);
  BlockBuilder builder(recipe);
  add_attention(builder, builder.input("input", earlier.values), earlier.positions);
  const auto rows = std::make_shared<CacheRows>(builder.block(), counts);
  const auto filled = [&](const Tensor& tensor, bool is_of_values) {
    return tensor.with_first_rows(std::ranges::max(counts),
                                  [rows, is_of_values](auto sequence, auto head, auto position) {
                                    return rows->row(is_of_values, sequence, head, position);
                                  });
  };
  work.key = filled(work.key, false);
  work.value = filled(work.value, true);
}

Tokens random_step(const Workload& lengths, std::uint32_t hidden_size) {
  Tokens step;
  const std::vector<std::uint32_t> firsts = first_new_positions(lengths);
  for (std::size_t sequence = 0; sequence < lengths.batch; ++sequence) {
    for (std::uint32_t position = firsts[sequence]; position < lengths.kv_len[sequence]; ++position)
      step.positions.push_back(position);
  }
  step.values = Matrix::random(~(16 * lengths.seed), step.positions.size(), hidden_size);
  return step;
}

}  // namespace attnsim
