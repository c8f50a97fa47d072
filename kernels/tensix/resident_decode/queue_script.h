// The host's side of the descriptor queue: what it writes, and when.
#pragma once

#include <array>

#include "kernels/tensix/sdk/api/resident/resident_layout.h"
#include "models/tensix/program/program.h"

namespace attnsim::resident {

using Descriptor = std::array<std::uint32_t, kDescriptorWords>;

inline constexpr std::uint32_t kRingSlots = 32;

struct QueueAddresses {
  std::uint32_t control;
  std::uint32_t ring;

  std::uint32_t field(std::uint32_t index) const { return control + index * sizeof(std::uint32_t); }
};

/// Fills in the program's set-up and script. `work[i]` has the attention descriptors of `cores[i]`. Every core first
/// gets the `steps` of the `queue` key, then the rest of its work and a stop. Throws InputError for an unknown step.
void script_queues(tensix::Program& program, const tensix::Cores& cores,
                   const std::vector<std::vector<Descriptor>>& work, QueueAddresses addresses,
                   const std::vector<std::string>& steps);

/// Whether the step has a `:N` that it does not take.
bool has_idle_operand(const std::string& step);

}  // namespace attnsim::resident
