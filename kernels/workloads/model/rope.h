// Rotary position embeddings, with the scalings of Hugging Face's transformers.
#pragma once

#include <cstdint>
#include <vector>

namespace attnsim {

struct RopeSpec {
  enum class Scaling : std::uint8_t { kNone, kLinear, kDynamic, kLlama3, kYarn, kLongRope, kProportional };

  double theta = 1e4;
  double fraction = 1;            ///< Of a head's columns, that turn.
  bool pairs_neighbours = false;  ///< Otherwise column i pairs with i + `paired_columns` / 2.
  Scaling scaling = Scaling::kNone;
  double factor = 1;
  double amplitude = 1;     ///< On the cosines and sines.
  double score_factor = 1;  ///< What DeepSeek's form of YaRN asks for on the scores.
  std::uint32_t trained_length = 1;
  /// llama3 and YaRN slow a pair by `factor` if it turns fewer than `few_turns` times within `trained_length`, leave it
  /// if it turns more than `many_turns` times, and blend in between.
  double few_turns = 1;
  double many_turns = 1;
  bool blends_whole_pairs = true;
  /// LongRoPE slows each pair by its own factor: one list up to `trained_length`, and the other beyond.
  std::vector<double> short_factors;
  std::vector<double> long_factors;

  /// How many columns at the front of a head of that width are in pairs.
  std::uint32_t paired_columns(std::uint32_t width) const;
  /// In radians a position, for each pair that turns. `length` is that of the batch's longest sequence.
  std::vector<double> frequencies(std::uint32_t width, std::uint32_t length) const;

  bool operator==(const RopeSpec&) const = default;
};

}  // namespace attnsim
