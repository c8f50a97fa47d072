// What a config's `quantization_config` says of the weights.
#pragma once

#include <regex.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernels/workloads/model/config_fields.h"
#include "kernels/workloads/model/layer_spec.h"

namespace attnsim {

class Quantisation {
 public:
  explicit Quantisation(ConfigFields& config);

  /// 16 bits if there is none, or if it is not modelled.
  const WeightStorage& storage() const { return storage_; }
  /// Marks which parts of the layer with that index it covers, and adds what is not modelled of it.
  void apply(std::uint32_t index, LayerSpec& layer) const;

 private:
  void read_method(ConfigFields& fields);
  void read_groups(ConfigFields groups);
  void use_integers(std::uint32_t bits, const std::string& group_size, bool has_zero_points);
  void exclude(const std::string& pattern, const std::string& path);
  bool covers(const std::string& module) const;

  WeightStorage storage_;
  std::vector<ModelFeature> unmodelled_;
  std::vector<std::string> excluded_names_;
  std::vector<std::shared_ptr<regex_t>> excluded_patterns_;
};

}  // namespace attnsim
