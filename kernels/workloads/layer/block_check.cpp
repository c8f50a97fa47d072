// Follows a block twice at once: on what the chip had as each operation's inputs, which judges that operation alone,
// and on Eigen's own values throughout, which gives the error of the output.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "kernels/workloads/attention/check/comparison.h"
#include "kernels/workloads/layer/evaluate.h"

namespace attnsim {
namespace {

/// An activation holds the rows of the first, and then those of the second.
enum class Track : std::uint8_t { kFromChip, kReference };

Array stacked(Array from_chip, const Array& reference) {
  from_chip.values.insert(from_chip.values.end(), reference.values.begin(), reference.values.end());
  from_chip.shape[0] *= 2;
  return from_chip;
}

double root_mean_square(const Array& array) {
  const std::vector<float>& all = array.values;
  return std::sqrt(std::inner_product(all.begin(), all.end(), all.begin(), 0.0) / static_cast<double>(all.size()));
}

/// How many times the relative error of its inputs grows in a gated product. It is 1.5 or so for a wide MLP, but the
/// few values of a narrow one may all be near zero.
double gating_gain(const ops::Gate& gate, const Array& gates, const Array& ups) {
  constexpr float kNudge = 0.01F;
  const auto gate_step = static_cast<float>(kNudge * root_mean_square(gates));
  const auto up_step = static_cast<float>(kNudge * root_mean_square(ups));
  double moved = 0;
  double size = 0;
  for (std::size_t i = 0; i < gates.values.size(); ++i) {
    const double value = gated(gate, gates.values[i], ups.values[i]);
    moved += std::pow(gated(gate, gates.values[i] + gate_step, ups.values[i]) - value, 2) +
             std::pow(gated(gate, gates.values[i], ups.values[i] + up_step) - value, 2);
    size += value * value;
  }
  return size == 0 ? 1 : std::max(1.5, std::sqrt(moved / size) / kNudge);
}

class BlockJudge {
 public:
  BlockJudge(const Block& block, const BlockValues& run, const BlockTolerances& tolerances)
      : block_(block), graph_(block.graph), run_(run), tolerances_(tolerances) {}

  Check verdict() {
    for (const ops::Input& input : graph_.inputs) {
      const Array values = input.values.to_array();
      values_[input.id] = stacked(values, values);
    }
    for (const ops::Operation& operation : graph_.operations) follow(operation);
    if (!output_check_) throw std::logic_error("the run has not given its block's output");
    Check check = *output_check_;
    check.passed = first_failure_.empty();
    check.detail = first_failure_;
    return check;
  }

 private:
  Array rows(ops::ActivationId id, Track track) const {
    const Array& both = values_.at(id);
    const auto count = std::ssize(both.values) / 2;
    const auto first = both.values.begin() + (track == Track::kReference ? count : 0);
    return {{both.shape[0] / 2, both.shape[1]}, {first, first + count}};
  }

  void note(const std::string& stage, const std::string& what, const Check& check) {
    if (check.passed || !first_failure_.empty()) return;
    first_failure_ = fmt::format("first wrong after {}{}, whose {} is {:.3g}% off; {}", block_.prefix, stage, what,
                                 100 * check.rel_error, check.detail);
  }

  void follow(const ops::Operation& operation) {
    if (const auto* append = std::get_if<ops::Append>(&operation.work)) return follow_append(operation.stage, *append);
    if (const auto* attend = std::get_if<ops::Attend>(&operation.work)) return follow_attend(operation.stage, *attend);
    evaluate_operation(graph_, operation, values_);
    const double tolerance = own_tolerance(operation) + inherited_tolerance(operation);
    for (const ops::ActivationId id : results_of(operation)) {
      const std::optional<Array> actual = run_.activation(id);
      if (!actual) {
        unseen_error_[id] = tolerance;
        continue;
      }
      const Check check = compare_matrices(*actual, rows(id, Track::kFromChip), tolerance);
      note(operation.stage, graph_[id].name, check);
      if (id == graph_.output) judge_output(*actual, check.tolerance);
      std::ranges::copy(actual->values, values_.at(id).values.begin());
    }
  }

  double own_tolerance(const ops::Operation& operation) const {
    if (const auto* product = std::get_if<ops::Product>(&operation.work))
      return tolerances_.product(product->storage, graph_[product->input].columns());
    if (const auto* product = std::get_if<ops::GroupedProduct>(&operation.work))
      return tolerances_.product(product->storage, graph_[product->input].columns());
    if (const auto* product = std::get_if<ops::HeadProduct>(&operation.work))
      return tolerances_.product({}, graph_[product->input].width);
    return tolerances_.other;
  }

  /// For the inputs that the chip did not keep, whose errors are still to be allowed for.
  double inherited_tolerance(const ops::Operation& operation) {
    double error = 0;
    for (const ops::ActivationId id : inputs_of(operation)) error = std::max(error, unseen_error_[id]);
    if (error == 0) return 0;
    if (const auto* gate = std::get_if<ops::Gate>(&operation.work))
      return error * gating_gain(*gate, values_.at(gate->gate), values_.at(gate->up));
    if (const auto* route = std::get_if<ops::Route>(&operation.work))
      return error * std::max(1.0, root_mean_square(values_.at(route->logits)));
    return error;
  }

  void follow_append(const std::string& stage, const ops::Append& append) {
    const auto judge = [&](const char* what, ops::ActivationId id, const Array& cached) {
      const double tolerance = unseen_error_[id] + tolerances_.cache + tolerances_.other;
      note(stage, what, compare_matrices(cached, rows(id, Track::kFromChip), tolerance));
      return rows(id, Track::kReference);
    };
    reference_keys_ = judge("cache of keys", append.keys, run_.appended_keys);
    if (append.values) reference_values_ = judge("cache of values", *append.values, run_.appended_values);
  }

  void follow_attend(const std::string& stage, const ops::Attend& attend) {
    const Workload& before = block_.attention.value();
    Precision precision = tolerances_.attention;
    precision.rounds_operands |= unseen_error_[attend.queries] != 0;
    const Workload work =
        before.after_append(rows(attend.queries, Track::kFromChip), run_.appended_keys, run_.appended_values);
    const AttentionReference expected = reference_attention(work, precision);
    const std::optional<Array> actual = run_.activation(attend.result);
    const Check check =
        compare_attention(work, actual ? as_attention_output(work, *actual) : expected.output, expected);
    note(stage, "result", check);
    if (!actual) unseen_error_[attend.result] = check.tolerance;

    const Workload exact =
        before.after_append(rows(attend.queries, Track::kReference), reference_keys_, reference_values_);
    values_[attend.result] = stacked(actual ? *actual : as_token_rows(work, expected.output),
                                     as_token_rows(work, reference_attention(exact, precision).output));
  }

  /// The tolerance is the last operation's, and what the accepted errors of the earlier ones have become by then.
  void judge_output(const Array& actual, double tolerance) {
    const Array reference = rows(graph_.output, Track::kReference);
    if (first_failure_.empty())
      tolerance += compare_matrices(rows(graph_.output, Track::kFromChip), reference, tolerance).rel_error;
    output_check_ =
        Check{.rel_error = compare_matrices(actual, reference, tolerance).rel_error, .tolerance = tolerance};
  }

  const Block& block_;
  const ops::Graph& graph_;
  const BlockValues& run_;
  const BlockTolerances& tolerances_;
  Activations values_;
  std::map<ops::ActivationId, double> unseen_error_;
  Array reference_keys_;
  Array reference_values_;
  std::optional<Check> output_check_;
  std::string first_failure_;
};

}  // namespace

Check check_block(const Block& stored, const BlockValues& run, const BlockTolerances& tolerances) {
  return BlockJudge(stored, run, tolerances).verdict();
}

}  // namespace attnsim
