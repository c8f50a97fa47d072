// Eigen's evaluation of each family's operations against `transformers`. Only the rounding of queries, keys and values
// to bf16 lies between them.
#include <fmt/core.h>

#include "tests/kernels/workloads/layer/layer_setup.h"

namespace attnsim::test {
namespace {

class GoldenLayer : public testing::TestWithParam<std::string> {
 protected:
  static constexpr double kRounding = 0.006;

  static std::string path(const std::string& name) { return golden_layer(GetParam()) + "/" + name; }
  static Array run(const std::string& keys) {
    return output_of(layer_with(fmt::format("weights={} input={} {}", path(""), path("input.npy"), keys)));
  }
  static Array rows_of(const Array& array, const std::vector<std::size_t>& rows) {
    Array some = zeros(rows.size(), array.shape[1]);
    for (std::size_t i = 0; i < rows.size(); ++i) std::ranges::copy(row_of(array, rows[i]), row_of(some, i).begin());
    return some;
  }
};

TEST_P(GoldenLayer, TheOutputIsTransformers) {
  EXPECT_LT(relative_error(run(""), array_in(path("output.npy"))), kRounding);
  EXPECT_LT(relative_error(run("mlp=false"), array_in(path("after_attention.npy"))), kRounding);
}

TEST_P(GoldenLayer, SeveralNewTokensGiveWhatEachWouldAlone) {
  const Array together = run("q_len=[3,30]");
  EXPECT_LT(relative_error(rows_of(together, {2, 32}), array_in(path("output.npy"))), kRounding);
  EXPECT_LT(relative_error(rows_of(together, {0, 5}), run("kv_len=[38,13]")), 1e-3);
}

INSTANTIATE_TEST_SUITE_P(Families, GoldenLayer,
                         testing::Values("llama", "qwen3", "gemma2", "mixtral", "gpt_oss", "deepseek_v3"),
                         [](const auto& family) { return family.param; });

}  // namespace
}  // namespace attnsim::test
