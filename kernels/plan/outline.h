// What a plan says of itself for the summary, on any chip.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace attnsim {

/// What turns the time of one layer into a model's tokens per second.
struct Throughput {
  std::uint32_t tokens = 0;             ///< Made by one pass through the layers.
  std::uint32_t layers = 0;             ///< Like the simulated one; 0 if its time does not give the model's.
  std::string why_unknown;              ///< If `layers` is 0.
  std::vector<std::string> left_out;    ///< Work in a step that the figure does not count.
  std::vector<std::string> unmodelled;  ///< What the model's layers have and the simulated one lacks.
};

/// A run of each kind of a model's layers once, and then of its output head. A stage's name starts with its kind's
/// prefix.
struct Step {
  struct Layers {
    std::string kind;
    std::uint32_t count = 0;
  };
  static constexpr std::string_view kHead = "head";
  static std::string prefix_of(std::string_view kind) { return std::string(kind) + "."; }

  std::uint32_t tokens = 0;
  std::vector<Layers> layers;
};

/// Of the whole language model. The counts are unknown if a part of it is not modelled.
struct ModelFacts {
  std::string type;
  std::optional<std::uint64_t> parameters;
  std::optional<std::uint64_t> active_parameters;  ///< Those that one token uses.
};

struct MemoryNeeds {
  std::uint64_t weight_bytes = 0;
  std::uint64_t cache_bytes = 0;        ///< Of the tokens that the cache holds.
  std::uint64_t cache_waste_bytes = 0;  ///< Of its room that holds none.
  std::uint64_t capacity_bytes = 0;

  std::uint64_t total_bytes() const { return weight_bytes + cache_bytes + cache_waste_bytes; }
  bool fits() const { return total_bytes() <= capacity_bytes; }
  std::string text() const;
};

struct Outline {
  std::string description;
  std::string family;                    ///< The measured table of this kind of run; empty if there is none.
  std::optional<Throughput> throughput;  ///< Of a layer.
  std::optional<Step> step;
  std::optional<ModelFacts> model;
  std::optional<MemoryNeeds> memory;

  /// Whether the run is a series of stages, which say more than one profile of it all.
  bool is_staged() const { return throughput || model; }
};

}  // namespace attnsim
