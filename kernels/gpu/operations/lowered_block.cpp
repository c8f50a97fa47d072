#include "kernels/gpu/operations/lowered_block.h"

#include <algorithm>

namespace attnsim {

Check LoweredBlock::check(gpu::World& world) const {
  BlockValues run;
  // An activation that is stored only as e4m3 is judged through the product that reads it.
  run.activation = [&](ops::ActivationId id) -> std::optional<Array> {
    if (id == stored.graph.output) return output(world, true);
    const auto found = activations.find(id);
    if (found == activations.end() || found->second.element != gpu::Element::kBf16) return std::nullopt;
    return read_matrix(world, found->second, true);
  };
  if (!appended.empty()) run.appended_keys = read_appended(world, attention, appended.front());
  if (appended.size() > 1) run.appended_values = read_appended(world, attention, appended.back());
  return check_block(stored, run, tolerances);
}

Array LoweredBlock::output(gpu::World& world, bool report) const {
  if (!output_addends) return read_matrix(world, activations.at(stored.graph.output), report);
  Array sum = read_matrix(world, output_addends->first, report);
  const Array second = read_matrix(world, output_addends->second, report);
  std::ranges::transform(sum.values, second.values, sum.values.begin(),
                         [scale = output_addends->scale](float one, float other) { return (one + other) * scale; });
  return sum;
}

}  // namespace attnsim
