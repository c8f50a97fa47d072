// Which experts a batch's tokens go to.
#pragma once

#include <cstdint>
#include <string>

#include "kernels/workloads/layer/operations.h"
#include "kernels/workloads/model/layer_spec.h"

namespace attnsim {

struct RoutingRule {
  enum class Kind : std::uint8_t { kDrawn, kBalanced, kRouter };

  Kind kind = Kind::kBalanced;
  double skew = 0;  ///< Of a draw: the nth most popular expert is picked in proportion to n to the power of -skew.
  std::uint64_t seed = 0;

  /// From the value of the key `routing`. Throws InputError.
  static RoutingRule parse(const std::string& text, std::uint64_t seed);
  std::string name() const;
};

/// For a rule that needs no router. Of several seeded draws it takes the one that reaches the median number of experts,
/// since one layer stands for many.
ops::Routing routing_by_rule(const RoutingRule& rule, std::uint32_t tokens, const ExpertsSpec& experts);

/// As the router picks. `scores` is [tokens, experts], with any bias added.
ops::Routing routing_by_scores(const Array& scores, const ExpertsSpec& experts);

/// The experts that get a token.
std::uint32_t experts_reached(const ops::Routing& routing);

}  // namespace attnsim
