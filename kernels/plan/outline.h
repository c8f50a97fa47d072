// What a plan tells the run's summary about itself, on any chip.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace attnsim {

/// What turns the time of one layer into a model's tokens per second.
struct Throughput {
  std::uint32_t tokens = 0;             ///< Made by one pass through the layers.
  std::uint32_t layers = 0;             ///< Like the simulated one; 0 if that is not known.
  std::vector<std::string> left_out;    ///< Work in a step that the figure does not count.
  std::vector<std::string> unmodelled;  ///< What the model's layers have and the simulated one lacks.

  double tokens_per_second(double layer_us) const { return 1e6 * tokens / (layer_us * layers); }
};

struct Outline {
  std::string description;
  std::string family;                    ///< The measured table of this kind of run; empty if there is none.
  std::optional<Throughput> throughput;  ///< Of a layer.
};

}  // namespace attnsim
