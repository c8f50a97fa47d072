// What the plans of the data-movement benchmarks and of noc_trace have in common.
#pragma once

#include "kernels/tensix/plan.h"

namespace attnsim::data_movement {

using Words = std::vector<std::uint32_t>;

/// `processor`, `noc` and `transactions`.
std::vector<Key> mover_keys();
tensix::Unit processor_of(Settings& settings);
std::uint32_t noc_of(Settings& settings);
std::uint32_t transactions_of(Settings& settings);

/// A node as the upper half of a NoC address has it, below any other node.
std::uint32_t packed(tensix::Node node);

/// Adds an L1 buffer of zeros, and returns its index.
std::size_t add_zeros(tensix::Program& program, std::string name, tensix::Cores cores, std::uint32_t bytes);

/// Adds the built-in kernel `name`, with `arguments` for each of `cores`.
void add_mover(tensix::Program& program, std::string_view name, tensix::Unit unit, tensix::Cores cores,
               std::vector<Words> arguments);

}  // namespace attnsim::data_movement
