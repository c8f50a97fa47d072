// The check of a block, on a stand-in for a chip: Eigen, with each result rounded to bf16 and perhaps spoilt.
#include <algorithm>
#include <set>

#include "kernels/workloads/attention/reference.h"
#include "models/common/numbers/bfloat.h"
#include "tests/kernels/workloads/layer/layer_setup.h"

namespace attnsim::test {
namespace {

class BlockCheck : public testing::TestWithParam<std::string> {
 protected:
  /// The last row of the activation `spoilt` is 30% too large. Those in `hidden` are fused away.
  Check check_with(std::optional<ops::ActivationId> spoilt, const std::set<std::string>& hidden = {}) const {
    Activations values;
    BlockValues run;
    for (const ops::Input& input : graph_.inputs) values[input.id] = input.values.to_array();
    for (const ops::Operation& operation : graph_.operations) {
      if (const auto* append = std::get_if<ops::Append>(&operation.work)) {
        run.appended_keys = values.at(append->keys);
        if (append->values) run.appended_values = values.at(*append->values);
      } else if (const auto* attend = std::get_if<ops::Attend>(&operation.work)) {
        const Workload work =
            block_.attention->after_append(values.at(attend->queries), run.appended_keys, run.appended_values);
        values[attend->result] = as_token_rows(work, reference_attention(work, {}).output);
      } else {
        evaluate_operation(graph_, operation, values);
      }
      for (const ops::ActivationId id : results_of(operation)) {
        for (float& value : row_of(values[id], graph_[id].rows - 1)) value *= id == spoilt ? 1.3F : 1;
        for (float& value : values[id].values) value = from_bf16(bf16_nearest_even(value));
      }
    }
    run.activation = [&](ops::ActivationId id) {
      return hidden.contains(graph_[id].name) ? std::nullopt : std::optional(values.at(id));
    };
    return check_block(block_, run,
                       {.product = [](const WeightStorage& /*storage*/, std::uint32_t /*k*/) { return 0.01; }});
  }

  Block block_ = layer_with("q_len=[1,2] kv_len=[40,9] model=" + golden_layer(GetParam())).blocks.front();
  const ops::Graph& graph_ = block_.graph;
};

TEST_P(BlockCheck, RoundingPassesAndShowsInTheOutputsError) {
  const Check check = check_with(std::nullopt);
  EXPECT_TRUE(check.passed) << check.detail;
  EXPECT_GT(check.rel_error, 0.002);
  EXPECT_LT(check.rel_error, check.tolerance);
  EXPECT_LT(check.tolerance, 0.03);
  EXPECT_TRUE(
      check_with(std::nullopt, {"attention_norm", "attention", "attention_residual", "gate", "up", "router"}).passed);
}

TEST_P(BlockCheck, NamesTheStageThatWentWrong) {
  for (const ops::Operation& operation : graph_.operations) {
    for (const ops::ActivationId id : results_of(operation))
      EXPECT_THAT(check_with(id).detail, testing::StartsWith("first wrong after " + operation.stage + ","))
          << graph_[id].name;
  }
}

TEST_P(BlockCheck, AnErrorInAFusedStageShowsInTheNext) {
  const auto norm = std::ranges::find(graph_.operations, "attention_norm", &ops::Operation::stage);
  EXPECT_THAT(check_with(results_of(*norm).front(), {"attention_norm"}).detail, testing::HasSubstr("qkv_projection"));
}

INSTANTIATE_TEST_SUITE_P(Families, BlockCheck, testing::Values("gemma2", "gpt_oss", "deepseek_v3"),
                         [](const auto& family) { return family.param; });

}  // namespace
}  // namespace attnsim::test
