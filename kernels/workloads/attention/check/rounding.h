// How far rounding alone takes attention from the exact result, for given inputs and a given arithmetic.
#pragma once

#include <Eigen/Core>
#include <optional>

#include "kernels/workloads/attention/check/precision.h"

namespace attnsim {

using RowMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowArray = Eigen::Array<float, 1, Eigen::Dynamic>;

/// Follows each rounding that a Precision must make through the softmax, as a variance. A single rounded computation
/// would not do: where a few keys have most of the weight, its error may be near zero by luck.
class RoundingModel {
 public:
  /// The matrices hold a sample of one head's rows. A `soft_cap` of 0 is none.
  RoundingModel(const Precision& precision, float soft_cap, const RowMatrix& keys, const RowMatrix& values);

  struct Sink {
    float logit;
    float keys_share;  ///< What it leaves of the whole weight, and so of the output.
  };
  /// One query's exact computation, as if it had no sink. The arrays other than `query` and `output` have an entry for
  /// each key that it sees.
  struct Row {
    Eigen::Ref<const RowArray> query;  ///< Scaled, so that its products with the keys are the `uncapped` scores.
    Eigen::Ref<const RowArray> uncapped;
    Eigen::Ref<const RowArray> scores;
    Eigen::Ref<const RowArray> weights;
    Eigen::Ref<const RowArray> value_squares;  ///< As `squares_of` gives them.
    Eigen::Ref<const RowArray> output;
    std::optional<Sink> sink;
  };
  RowRounding of(const Row& row) const;

  /// The squared length of each row of values, in a unit that keeps it within a float's range.
  RowArray squares_of(const Eigen::Ref<const RowMatrix>& values) const;

 private:
  RowArray score_variances(const Row& row) const;
  double sink_variance(const Row& row, const RowArray& variances) const;
  double sum_roundings(const Row& row) const;
  double scale_bias(const Row& row) const;
  void add_tally_noise(const Row& row, RowRounding& rounding) const;

  Precision precision_;
  float soft_cap_;
  RowArray key_means_;  ///< For each column, as are the next two.
  RowArray key_variances_;
  RowArray cut_variances_;  ///< Of what the multiplier drops from a key.
  float value_unit_;
  Eigen::RowVectorXf mean_direction_;  ///< Of the values.
  double column_share_;                ///< The largest share that one column has in the squares of the values.
};

}  // namespace attnsim
