// Blocks made from a string of keys, for no particular chip.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>

#include "base/files/files.h"
#include "base/text/text.h"
#include "kernels/workloads/layer/evaluate.h"
#include "tests/support/cli.h"

namespace attnsim::test {

inline constexpr std::uint64_t kTestCapacity = 80'000'000'000;

inline Blocks blocks_with(decltype(layer_blocks) make, const std::vector<Key>& keys, const std::string& words) {
  std::map<std::string, std::string> values;
  for (const std::string& word : split(words, " "))
    values[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  Settings settings(values, keys);
  Inputs inputs;
  return make(settings, inputs, {kTestCapacity, [](const WeightStorage& storage) { return storage.bits / 8.0; }, {}});
}

inline Blocks layer_with(const std::string& words) { return blocks_with(layer_blocks, layer_keys(), words); }
inline Blocks step_with(const std::string& words) { return blocks_with(step_blocks, step_keys(), words); }
inline Blocks experts_with(const std::string& words) { return blocks_with(experts_blocks, experts_keys(), words); }

inline Array output_of(const Blocks& made) {
  return evaluate_block(made.blocks.back()).at(made.blocks.back().graph.output);
}

inline double relative_error(const Array& output, const Array& reference) {
  return output.shape == reference.shape ? compare_matrices(output, reference, 1).rel_error : INFINITY;
}

/// The folder of a layer whose output `transformers` has computed.
inline std::string golden_layer(const std::string& family) {
  return std::string(ATTNSIM_SOURCE_DIR) + "/tests/kernels/workloads/layer/golden/" + family;
}

inline Array array_in(const std::string& path) { return NpyView(read_file(path), path).to_array(); }

}  // namespace attnsim::test
