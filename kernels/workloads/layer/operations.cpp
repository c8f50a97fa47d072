#include "kernels/workloads/layer/operations.h"

namespace attnsim::ops {
namespace {

using Ids = std::vector<ActivationId>;

struct InputsOf {
  Ids operator()(const Rope& rope) const { return rope.inputs; }
  Ids operator()(const Join& join) const { return {join.left, join.right}; }
  Ids operator()(const Append& append) const {
    return append.values ? Ids{append.keys, *append.values} : Ids{append.keys};
  }
  Ids operator()(const Attend& attend) const { return {attend.queries}; }
  Ids operator()(const Gate& gate) const { return {gate.gate, gate.up}; }
  Ids operator()(const Add& add) const { return {add.first, add.second}; }
  Ids operator()(const Route& route) const { return {route.logits}; }
  Ids operator()(const SumChoices& sum) const { return {sum.input, sum.weights}; }
  Ids operator()(const auto& work) const { return {work.input}; }
};

struct ResultsOf {
  static Ids of_parts(const auto& parts) {
    Ids results;
    results.reserve(parts.size());
    for (const auto& part : parts) results.push_back(part.result);
    return results;
  }

  Ids operator()(const Product& product) const { return of_parts(product.parts); }
  Ids operator()(const GroupedProduct& product) const { return of_parts(product.parts); }
  Ids operator()(const Rope& rope) const { return rope.results; }
  Ids operator()(const Append& /*append*/) const { return {}; }
  Ids operator()(const auto& work) const { return {work.result}; }
};

}  // namespace

std::vector<std::vector<std::uint32_t>> Routing::choices_by_expert() const {
  std::vector<std::vector<std::uint32_t>> lists(experts);
  for (std::uint32_t index = 0; index < choices.size(); ++index) lists[choices[index]].push_back(index);
  return lists;
}

std::vector<ActivationId> inputs_of(const Operation& operation) { return std::visit(InputsOf{}, operation.work); }
std::vector<ActivationId> results_of(const Operation& operation) { return std::visit(ResultsOf{}, operation.work); }

}  // namespace attnsim::ops
