#include "kernels/gpu/operations/product_lowering.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "kernels/gpu/gemm/product.h"

namespace attnsim {
namespace {

Matrix side_by_side(const std::vector<Matrix>& parts) {
  Matrix whole = {parts.front().rows, 0, [parts](std::uint32_t row, std::uint32_t column, std::span<float> values) {
                    for (const Matrix& part : parts) {
                      const std::uint32_t skipped = std::min(column, part.columns);
                      const std::size_t count = std::min<std::size_t>(values.size(), part.columns - skipped);
                      if (count > 0) part.read(row, column, values.first(count));
                      values = values.subspan(count);
                      column -= skipped;
                    }
                    std::ranges::fill(values, 0.0F);
                  }};
  for (const Matrix& part : parts) whole.columns += part.columns;
  return whole;
}

Matrix columns_of(const Matrix& whole, std::uint32_t first, std::uint32_t count) {
  return {whole.rows, count, [whole, first, count](std::uint32_t row, std::uint32_t column, std::span<float> values) {
            const std::size_t inside = std::min<std::size_t>(values.size(), count - std::min(count, column));
            whole.read(row, first + column, values.first(inside));
            std::ranges::fill(values.subspan(inside), 0.0F);
          }};
}

Matrix zero_row(std::uint32_t columns) {
  return {1, columns, [](auto, auto, std::span<float> values) { std::ranges::fill(values, 0.0F); }};
}

/// A product that still lacks its result and its problems.
gemm::Product product_of(const ProductLowering& lowering, ops::ActivationId input, gemm::StoredWeights weights) {
  const rowwise::ScaledMatrix operand = lowering.activations.product_input(input, weights.format.input());
  return {.input = operand, .input_scale = operand.scale, .weights = std::move(weights)};
}

/// One buffer for the results of all the parts, side by side.
template <typename Part>
DeviceMatrix place_parts(const ProductLowering& lowering, const std::string& name, const std::vector<Part>& parts) {
  std::uint32_t columns = 0;
  for (const Part& part : parts) columns += lowering.graph[part.result].columns();
  const DeviceMatrix whole = place_result(lowering.program, name, lowering.graph[parts.front().result].rows, columns);
  std::uint32_t first = 0;
  for (const Part& part : parts) {
    lowering.activations.bind(part.result, whole.column_range(first, lowering.graph[part.result].columns()));
    first += lowering.graph[part.result].columns();
  }
  return whole;
}

/// A row for each expert.
Matrix expert_biases(const ops::Graph& graph, const ops::GroupedProduct& product) {
  std::vector<Matrix> parts;
  for (const ops::ExpertProjection& part : product.parts) {
    const std::uint32_t columns = graph[part.result].columns();
    const auto read = [bias = part.bias, columns](std::uint32_t expert, std::uint32_t first, std::span<float> values) {
      (bias ? bias(expert) : zero_row(columns)).read(0, first, values);
    };
    parts.push_back({product.routing->experts, columns, read});
  }
  return side_by_side(parts);
}

/// One for each expert that a token reaches.
std::vector<gemm::Problem> expert_problems(const ops::Routing& routing, std::uint32_t input_rows) {
  const std::uint32_t choices_in_row = routing.choices.size() / input_rows;
  std::vector<gemm::Problem> problems;
  std::uint32_t expert = 0;
  for (const std::vector<std::uint32_t>& choices : routing.choices_by_expert()) {
    gemm::Problem problem = {.matrix = expert++, .result_rows = choices};
    for (const std::uint32_t choice : choices) problem.input_rows.push_back(choice / choices_in_row);
    if (!choices.empty()) problems.push_back(std::move(problem));
  }
  return problems;
}

}  // namespace

void ProductLowering::lower(const std::string& stage, ops::Product& product) const {
  std::vector<Matrix> weights;
  std::vector<Matrix> biases;
  for (const ops::Projection& part : product.parts) {
    weights.push_back(part.weights);
    biases.push_back(part.bias.value_or(zero_row(part.weights.columns)));
  }
  const gemm::WeightFormat format = gemm::WeightFormat::of(product.storage, context.settings);
  gemm::Product lowered =
      product_of(*this, product.input, gemm::place_weights(program, stage + "_weights", side_by_side(weights), format));
  if (std::ranges::any_of(product.parts, [](const ops::Projection& part) { return part.bias.has_value(); }))
    lowered.bias = place_matrix(program, stage + "_bias", side_by_side(biases));
  lowered.result = place_parts(*this, stage, product.parts);
  gemm::add_product(program, stage, lowered, context.chip);

  std::uint32_t first = 0;
  for (ops::Projection& part : product.parts) {
    part.weights = columns_of(lowered.weights.meaning(), first, part.weights.columns);
    first += part.weights.columns;
  }
}

void ProductLowering::lower(const std::string& stage, ops::HeadProduct& product) const {
  const ops::Activation& input = graph[product.input];
  if (input.heads > 1 && input.width % 8 != 0) {
    throw InputError(
        fmt::format("TMA needs the heads of {} to be a multiple of 8 wide, and they are {}", input.name, input.width));
  }
  gemm::Product lowered = product_of(
      *this, product.input, gemm::place_weights(program, stage + "_weights", input.heads, product.weights, {}));
  lowered.result = activations.place(product.result);
  for (std::uint32_t head = 0; head < input.heads; ++head) {
    lowered.problems.push_back(
        {.matrix = head, .input_column = head * input.width, .result_column = head * graph[product.result].width});
  }
  gemm::add_product(program, stage, lowered, context.chip);
  product.weights = [stored = lowered.weights](std::uint32_t head) { return stored.meaning(head); };
}

void ProductLowering::lower(const std::string& stage, ops::GroupedProduct& product) const {
  const auto weights_of = [parts = product.parts](std::uint32_t expert) {
    std::vector<Matrix> weights(parts.size());
    std::ranges::transform(parts, weights.begin(), [expert](const auto& part) { return part.weights(expert); });
    return side_by_side(weights);
  };
  const gemm::WeightFormat format = gemm::WeightFormat::of(product.storage, context.settings);
  gemm::Product lowered =
      product_of(*this, product.input,
                 gemm::place_weights(program, stage + "_weights", product.routing->experts, weights_of, format));
  if (std::ranges::any_of(product.parts, [](const ops::ExpertProjection& part) { return part.bias != nullptr; }))
    lowered.bias = place_matrix(program, stage + "_bias", expert_biases(graph, product));
  lowered.result = place_parts(*this, stage, product.parts);
  lowered.problems = expert_problems(*product.routing, lowered.input.rows);
  gemm::add_product(program, stage, lowered, context.chip);

  std::uint32_t first = 0;
  for (ops::ExpertProjection& part : product.parts) {
    const std::uint32_t columns = graph[part.result].columns();
    part.weights = [stored = lowered.weights, first, columns](std::uint32_t expert) {
      return columns_of(stored.meaning(expert), first, columns);
    };
    first += columns;
  }
}

}  // namespace attnsim
