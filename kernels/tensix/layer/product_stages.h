// The operations that multiply by weights, as stages.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernels/tensix/layer/grouped_product.h"

namespace attnsim {

class ProductStages {
 public:
  /// Reads `fidelity`, `fp32_dst`, `weight_memory` and `readers_per_bank`.
  explicit ProductStages(StageList& stages);

  /// `results` lie side by side, one for each part.
  void add(const std::string& name, const ops::Product& product, const TiledActivation& input,
           const std::vector<TiledActivation>& results);
  void add(const std::string& name, const ops::GroupedProduct& product, const ExpertRows& experts,
           const TiledActivation& input, const std::vector<TiledActivation>& results);
  /// With `is_exact` the weights only move columns, so no bit may be lost.
  void add(const std::string& name, const ops::HeadProduct& product, const TiledActivation& input,
           const TiledActivation& result, bool is_exact = false);

  /// Of any of these products whose weights are stored so.
  double tolerance(const WeightStorage& storage) const;
  std::string describe() const;

 private:
  tensix::ComputeConfig config_for(DataFormat weights) const;
  void add_groups(const std::string& name, const GroupedOperands& operands);

  StageList& stages_;
  std::optional<Fidelity> fidelity_;
  bool fp32_dst_;
  bool shards_weights_;  ///< Of the projections that have one row of tiles.
  bool has_sharded_weights_ = false;
  std::uint32_t most_roundings_ = 1;
  std::set<DataFormat> formats_;
};

}  // namespace attnsim
