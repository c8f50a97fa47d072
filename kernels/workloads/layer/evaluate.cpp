#include "kernels/workloads/layer/evaluate.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "kernels/workloads/attention/reference.h"

namespace attnsim {
namespace {

using Rows = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The array's values as rows of `width`, such as one for each head.
Eigen::Map<Rows> rows_in(Array& array, std::size_t width) {
  return {array.values.data(), static_cast<Eigen::Index>(array.values.size() / width),
          static_cast<Eigen::Index>(width)};
}
Eigen::Map<Rows> rows_in(Array& array) { return rows_in(array, array.shape[1]); }

float sigmoid(float value) { return 1 / (1 + std::exp(-value)); }

Array projected(const Array& input, const Matrix& weights, const std::optional<Matrix>& bias) {
  Array result = reference_product(input, weights);
  if (!bias) return result;
  Array terms = bias->to_array();
  rows_in(result).rowwise() += rows_in(terms).row(0);
  return result;
}

class Evaluator {
 public:
  Evaluator(const ops::Graph& graph, Activations& values) : graph_(graph), values_(values) {}

  void operator()(const ops::Norm& norm) {
    Array gains = norm.gains.to_array();
    auto heads = rows_in(values_[norm.result] = values_.at(norm.input), graph_[norm.input].width);
    for (Eigen::Index head = 0; head < heads.rows(); ++head) {
      const double mean_square = heads.row(head).cast<double>().square().mean();
      heads.row(head) *= rows_in(gains).row(0) * static_cast<float>(1 / std::sqrt(mean_square + norm.epsilon));
    }
  }

  void operator()(const ops::Product& product) {
    for (const ops::Projection& part : product.parts)
      values_[part.result] = projected(values_.at(product.input), part.weights, part.bias);
  }

  void operator()(const ops::HeadProduct& product) {
    Array& input = values_.at(product.input);
    const std::size_t from = graph_[product.input].width;
    const std::size_t to = graph_[product.result].width;
    Array& result = start(product.result, input.shape[0]);
    Array one = zeros(input.shape[0], from);
    for (std::uint32_t head = 0; head < graph_[product.input].heads; ++head) {
      rows_in(one) = rows_in(input).middleCols(head * from, from);
      Array part = reference_product(one, product.weights(head));
      rows_in(result).middleCols(head * to, to) = rows_in(part);
    }
  }

  void operator()(const ops::Rope& rope) {
    const Array cosines = rope.cosines.to_array();
    const Array sines = rope.sines.to_array();
    for (std::size_t index = 0; index < rope.inputs.size(); ++index) {
      Array& turned = values_[rope.results[index]] = values_.at(rope.inputs[index]);
      for (std::size_t row = 0; row < turned.shape[0]; ++row)
        turn(row_of(turned, row), row_of(cosines, row % rope.cosines.rows), row_of(sines, row % rope.sines.rows));
    }
  }

  void operator()(const ops::Join& join) {
    const std::size_t left = graph_[join.left].width;
    const std::size_t right = graph_[join.right].width;
    auto heads = rows_in(start(join.result, values_.at(join.left).shape[0]), left + right);
    heads.leftCols(left) = rows_in(values_.at(join.left), left);
    heads.rightCols(right) = rows_in(values_.at(join.right), right);
  }

  void operator()(const ops::Gate& gate) {
    std::vector<float>& result = (values_[gate.result] = values_.at(gate.gate)).values;
    std::ranges::transform(result, values_.at(gate.up).values, result.begin(),
                           [&](float gate_value, float up_value) { return gated(gate, gate_value, up_value); });
  }

  void operator()(const ops::Add& add) {
    auto sum = rows_in(values_[add.result] = values_.at(add.first));
    sum = (sum + rows_in(values_.at(add.second))) * add.scale;
  }

  void operator()(const ops::Route& route) {
    const ops::Routing& routing = *route.routing;
    Array& logits = values_.at(route.logits);
    const Array scores = expert_scores(logits, route.scoring);
    Array& weights = start(route.result, scores.shape[0]);
    // Normalised softmax scores are a softmax over the chosen logits, which cannot all underflow.
    const bool is_softmax_of_chosen = route.normalises && route.scoring == ops::Scoring::kSoftmax;
    for (std::size_t choice = 0; choice < weights.values.size(); ++choice) {
      weights.values[choice] = row_of(is_softmax_of_chosen ? logits : scores,
                                      choice / routing.per_token)[routing.choices[choice % routing.choices.size()]];
    }
    if (is_softmax_of_chosen) weights = expert_scores(weights, route.scoring);
    for (Eigen::Index token = 0; token < rows_in(weights).rows(); ++token) {
      auto row = rows_in(weights).row(token);
      row *= route.normalises ? route.scale / (row.sum() + 1e-20F) : route.scale;
    }
  }

  void operator()(const ops::GroupedProduct& product) {
    const std::size_t choices = product.routing->choices.size();
    const std::size_t all = values_.at(product.input).shape[0] / graph_[product.input].rows * choices;
    for (const ops::ExpertProjection& part : product.parts) start(part.result, all);
    std::uint32_t expert = 0;
    for (const std::vector<std::uint32_t>& own : product.routing->choices_by_expert()) {
      std::vector<std::size_t> rows;
      for (std::size_t first = 0; first < all; first += choices) {
        for (const std::uint32_t choice : own) rows.push_back(first + choice);
      }
      if (!rows.empty()) run_expert(product, expert, rows);
      ++expert;
    }
  }

  void operator()(const ops::SumChoices& sum) {
    Array& input = values_.at(sum.input);
    const Array& weights = values_.at(sum.weights);
    auto result = rows_in(start(sum.result, weights.shape[0]));
    for (std::size_t choice = 0; choice < weights.values.size(); ++choice)
      result.row(choice / weights.shape[1]) += weights.values[choice] * rows_in(input).row(choice);
  }

  void operator()(const ops::Append& /*append*/) { throw std::logic_error("Append needs its block"); }
  void operator()(const ops::Attend& /*attend*/) { throw std::logic_error("Attend needs its block"); }

 private:
  Array& start(ops::ActivationId id, std::size_t rows) { return values_[id] = zeros(rows, graph_[id].columns()); }

  static void turn(std::span<float> heads, std::span<const float> cosines, std::span<const float> sines) {
    for (std::size_t pair = 0; 2 * pair < heads.size(); ++pair) {
      const float x = heads[2 * pair];
      const float y = heads[2 * pair + 1];
      const std::size_t own = pair % cosines.size();
      heads[2 * pair] = x * cosines[own] - y * sines[own];
      heads[2 * pair + 1] = x * sines[own] + y * cosines[own];
    }
  }

  /// `rows` are those of the results that are this expert's.
  void run_expert(const ops::GroupedProduct& product, std::uint32_t expert, const std::vector<std::size_t>& rows) {
    const Array& input = values_.at(product.input);
    const std::size_t choices_a_row = product.routing->choices.size() / graph_[product.input].rows;
    Array gathered = zeros(rows.size(), input.shape[1]);
    for (std::size_t i = 0; i < rows.size(); ++i)
      std::ranges::copy(row_of(input, rows[i] / choices_a_row), row_of(gathered, i).begin());
    for (const ops::ExpertProjection& part : product.parts) {
      const Array result =
          projected(gathered, part.weights(expert), part.bias ? std::optional(part.bias(expert)) : std::nullopt);
      for (std::size_t i = 0; i < rows.size(); ++i)
        std::ranges::copy(row_of(result, i), row_of(values_.at(part.result), rows[i]).begin());
    }
  }

  const ops::Graph& graph_;
  Activations& values_;
};

/// Calls `action(offset among the token rows, offset in attention's output)` for each head of each query.
template <typename Action>
void for_each_head(const Workload& work, Action action) {
  const std::size_t longest = work.longest_q();
  std::size_t in_rows = 0;
  for (std::size_t sequence = 0; sequence < work.batch; ++sequence) {
    for (std::size_t query = 0; query < work.q_len[sequence]; ++query) {
      for (std::size_t head = 0; head < work.heads; ++head, in_rows += work.v_head_dim)
        action(in_rows, ((sequence * work.heads + head) * longest + query) * work.v_head_dim);
    }
  }
}

}  // namespace

float gated(const ops::Gate& gate, float gate_value, float up_value) {
  constexpr float kRootOfHalf = std::numbers::sqrt2_v<float> / 2;
  constexpr float kTanhSlope = std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  const float x = gate_value;
  switch (gate.function) {
    case ops::GateFunction::kSilu: return up_value * x * sigmoid(x);
    case ops::GateFunction::kGeluTanh:
      return up_value * x * (1 + std::tanh(kTanhSlope * (x + 0.044715F * x * x * x))) / 2;
    case ops::GateFunction::kGelu: return up_value * x * (1 + std::erf(kRootOfHalf * x)) / 2;
    case ops::GateFunction::kSigmoid: return up_value * sigmoid(x);
    case ops::GateFunction::kClampedSilu: break;
  }
  const float limited = std::min(x, gate.limit);
  return (std::clamp(up_value, -gate.limit, gate.limit) + 1) * limited * sigmoid(1.702F * limited);
}

Array expert_scores(Array logits, ops::Scoring scoring) {
  for (Eigen::Index token = 0; token < rows_in(logits).rows(); ++token) {
    auto row = rows_in(logits).row(token);
    if (scoring == ops::Scoring::kSigmoid) {
      row = row.unaryExpr(&sigmoid);
    } else {
      row = (row - row.maxCoeff()).exp();
      row /= row.sum();
    }
  }
  return logits;
}

Array as_attention_output(const Workload& work, const Array& rows) {
  Array output = empty_output(work);
  for_each_head(work, [&](std::size_t in_rows, std::size_t in_output) {
    std::copy_n(&rows.values[in_rows], work.v_head_dim, &output.values[in_output]);
  });
  return output;
}

Array as_token_rows(const Workload& work, const Array& output) {
  std::size_t tokens = 0;
  for (const std::uint32_t queries : work.q_len) tokens += queries;
  Array rows = zeros(tokens, std::size_t{work.heads} * work.v_head_dim);
  for_each_head(work, [&](std::size_t in_rows, std::size_t in_output) {
    std::copy_n(&output.values[in_output], work.v_head_dim, &rows.values[in_rows]);
  });
  return rows;
}

void evaluate_operation(const ops::Graph& graph, const ops::Operation& operation, Activations& values) {
  std::visit(Evaluator(graph, values), operation.work);
}

Activations evaluate_block(const Block& block) {
  Activations values;
  for (const ops::Input& input : block.graph.inputs) values[input.id] = input.values.to_array();
  Array new_keys;
  Array new_values;
  for (const ops::Operation& operation : block.graph.operations) {
    if (const auto* append = std::get_if<ops::Append>(&operation.work)) {
      new_keys = values.at(append->keys);
      if (append->values) new_values = values.at(*append->values);
    } else if (const auto* attend = std::get_if<ops::Attend>(&operation.work)) {
      const Workload work = block.attention.value().after_append(values.at(attend->queries), new_keys, new_values);
      values[attend->result] = as_token_rows(work, reference_attention(work, {}).output);
    } else {
      evaluate_operation(block.graph, operation, values);
    }
  }
  return values;
}

}  // namespace attnsim
