// The reference against a layer small enough to work out with pencil and paper.
#include "kernels/workloads/layer/layer_reference.h"

#include <gmock/gmock.h>

#include <cmath>

namespace attnsim {
namespace {

Array pair_of(float first, float second) { return {{1, 2}, {first, second}}; }

/// One head of two columns, at position 1 with a window of 1, so attention returns the new value. All weights are
/// the identity.
class TinyLayer : public ::testing::Test {
 protected:
  TinyLayer() {
    const Matrix identity = Matrix::of({{2, 2}, {1, 0, 0, 1}});
    layer_.attention = {
        .heads = 1, .kv_heads = 1, .head_dim = 2, .v_head_dim = 2, .q_len = {1}, .kv_len = {2}, .window = 1};
    layer_.attention.key = layer_.attention.value = Tensor(0, 2);
    layer_.input = Matrix::of(pair_of(3, -3));
    layer_.attention_gains = Matrix::of(pair_of(1, 2));
    layer_.mlp_gains = Matrix::of(pair_of(1, 1));
    layer_.weights = layer_.weights.mapped([&](const Matrix& /*unset*/) -> const Matrix& { return identity; });

    const Array turned = pair_of(std::cos(1.0F) + 2 * std::sin(1.0F), std::sin(1.0F) - 2 * std::cos(1.0F));
    const auto gated = [](float value) {
      const float normed = value / std::sqrt((16.0F + 25) / 2);
      return normed * normed / (1 + std::exp(-normed));
    };
    const Array value = pair_of(1, -2);
    run_ = {turned, turned, value, value, value, pair_of(gated(4), gated(-5)), pair_of(4 + gated(4), -5 + gated(-5))};
  }

  Check check() const { return check_layer(layer_, layer_.weights, run_, {.projection = 1e-4}); }

  LayerWorkload layer_;
  LayerValues run_;
};

TEST_F(TinyLayer, AgreesWithTheTextbook) { EXPECT_TRUE(check().passed) << check().detail; }

TEST_F(TinyLayer, AWrongKeyFailsThoughTheOutputIsRight) {
  run_.keys = run_.values;
  EXPECT_FALSE(check().passed);
  EXPECT_LT(check().rel_error, 1e-4);
  EXPECT_THAT(check().detail, ::testing::HasSubstr("kv_append"));
}

}  // namespace
}  // namespace attnsim
