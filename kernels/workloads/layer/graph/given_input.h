// A layer's input from the key `input`: the last tokens of each sequence are the step, and the earlier ones fill the
// cache.
#pragma once

#include <memory>
#include <string>

#include "kernels/plan/inputs.h"
#include "kernels/workloads/layer/graph/builder.h"

namespace attnsim {

class GivenInput {
 public:
  /// Throws InputError unless the file is [batch, tokens, hidden] and finite.
  GivenInput(const std::string& path, Inputs& inputs);

  std::size_t batch() const { return array_->shape[0]; }
  std::size_t tokens() const { return array_->shape[1]; }

  /// Throws InputError or NotModelled unless the file holds all that the step needs. A layer's own embedding of a token
  /// follows the token's hidden values.
  void check_covers(const Workload& lengths, const LayerSpec& spec) const;
  Tokens step(const Workload& lengths, std::uint32_t hidden_size) const;
  /// Makes the recipe's cache hold what the layer computes of the earlier tokens. That is worked out when the cache is
  /// first read.
  void fill_cache(LayerRecipe& recipe) const;

 private:
  Tokens tokens_between(const std::vector<std::uint32_t>& firsts, const std::vector<std::uint32_t>& ends,
                        std::uint32_t hidden_size) const;

  std::string path_;
  std::shared_ptr<const Array> array_;
};

/// Seeded random tokens at the last `q_len` positions of each sequence.
Tokens random_step(const Workload& lengths, std::uint32_t hidden_size);

}  // namespace attnsim
