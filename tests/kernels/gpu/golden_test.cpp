// The GPU kernels against what the real ones gave on an H100.
#include <gmock/gmock.h>

#include <cmath>

#include "base/files/files.h"
#include "base/files/npy.h"
#include "tests/support/cli.h"

namespace attnsim::test {
namespace {

class GoldenTest : public testing::TestWithParam<const char*> {
 protected:
  static std::string path(const std::string& file) {
    return source_path("tests/kernels/gpu/golden/") + GetParam() + "/" + file;
  }
  static Array load(const std::string& file) { return NpyView(read_file(path(file)), file).to_array(); }
  std::string key(const std::string& name) const {
    return name + "=" + (case_[name].is_string() ? case_[name].get<std::string>() : case_[name].dump());
  }

  /// From FA3's [page][token][head][dim] to [batch][head][token][dim]. Without a table a sequence is a page.
  static Array by_head(const Array& pages, const Array* table) {
    const std::size_t batch = table != nullptr ? table->shape[0] : pages.shape[0];
    const std::size_t pages_each = table != nullptr ? table->shape[1] : 1;
    const std::size_t tokens = pages.shape[1];
    const std::size_t heads = pages.shape[2];
    const std::size_t dim = pages.shape[3];
    Array result = {{batch, heads, pages_each * tokens, dim}};
    for (std::size_t unit = 0; unit < batch * heads; ++unit) {
      for (std::size_t token = 0; token < pages_each * tokens; ++token) {
        const std::size_t logical = unit / heads * pages_each + token / tokens;
        const std::size_t page = table != nullptr ? static_cast<std::size_t>(table->values[logical]) : logical;
        const float* row = &pages.values[((page * tokens + token % tokens) * heads + unit % heads) * dim];
        result.values.insert(result.values.end(), row, row + dim);
      }
    }
    return result;
  }

  nlohmann::json case_ = nlohmann::json::parse(read_file(path("case.json")));
  TempDir folder_;
};

TEST_P(GoldenTest, TheOutputIsTheCards) {
  const bool is_fa3 = case_.contains("page_size");
  std::vector<std::string> arguments = {"chip=h100",    key("causal"), key("block_m"),
                                        key("block_n"), "--output",    folder_.path("out.npy")};
  Array card = load("out.npy");
  if (is_fa3) {
    const Array table = load("page_table.npy");
    arguments.insert(arguments.end(), {key("page_size"), key("load_path"), key("splits"), key("pack_gqa"),
                                       "query=" + folder_.write("q.npy", to_npy(by_head(load("q.npy"), nullptr))),
                                       "key=" + folder_.write("k.npy", to_npy(by_head(load("k.npy"), &table))),
                                       "value=" + folder_.write("v.npy", to_npy(by_head(load("v.npy"), &table)))});
    card = by_head(card, nullptr);
  } else {
    arguments.insert(arguments.end(), {"kernel=triton_sdpa", key("warps"), key("stages"), "query=" + path("q.npy"),
                                       "key=" + path("k.npy"), "value=" + path("v.npy")});
    if (case_["mask"] == 1) arguments.push_back("mask=" + path("mask.npy"));
  }
  const nlohmann::json result = run_json(arguments);
  EXPECT_EQ(result["status"], case_["rel_err_vs_exact"] < 0.01 ? "ok" : "mismatch");

  const Array ours = NpyView(read_file(folder_.path("out.npy")), "out.npy").to_array();
  ASSERT_EQ(ours.shape, card.shape);
  double errors = 0;
  double squares = 0;
  for (std::size_t i = 0; i < card.values.size(); ++i) {
    errors += std::pow(ours.values[i] - card.values[i], 2);
    squares += std::pow(card.values[i], 2);
  }
  RecordProperty("rel_error", testing::PrintToString(std::sqrt(errors / squares)));
  EXPECT_LT(std::sqrt(errors / squares), 0.003);
}

INSTANTIATE_TEST_SUITE_P(H100, GoldenTest,
                         testing::Values("fa3_paged_cp_async_split", "fa3_paged_tma_causal", "triton_causal",
                                         "triton_kv_tail_pow2", "triton_mask_non_pow2", "triton_mask_pow2"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace attnsim::test
