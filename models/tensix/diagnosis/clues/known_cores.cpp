#include "models/tensix/diagnosis/clues/known_cores.h"

namespace attnsim::tensix {
namespace {

std::span<const std::uint32_t> arguments_of(const Program& program, const Processor& processor) {
  for (const KernelSpec& kernel : program.kernels) {
    const std::size_t position = std::ranges::find(kernel.cores, processor.core().coord()) - kernel.cores.begin();
    if (kernel.first_unit == processor.unit() && position < kernel.arguments.size()) return kernel.arguments[position];
  }
  return {};
}

}  // namespace

bool is_told_of(const Program& program, const Processor& other, const Processor& waiter) {
  const Node node = waiter.world().spec.node_of(waiter.core().coord());
  const auto words = arguments_of(program, other);
  const auto is_pair = [&](std::uint32_t x, std::uint32_t y) { return Node{x, y} == node; };
  return std::ranges::adjacent_find(words, is_pair) != words.end();
}

bool has_coordinates_of(const Program& program, const Processor& other, const Processor& waiter) {
  const Node node = waiter.world().spec.node_of(waiter.core().coord());
  const auto words = arguments_of(program, other);
  return std::ranges::count(words, node.x) != 0 && std::ranges::count(words, node.y) != 0;
}

bool are_partners(const Program& program, const Processor& one, const Processor& other) {
  return &one.core() != &other.core() && has_coordinates_of(program, one, other) &&
         has_coordinates_of(program, other, one) &&
         (is_told_of(program, one, other) || is_told_of(program, other, one));
}

}  // namespace attnsim::tensix
