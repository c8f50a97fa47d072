#pragma once

#include <algorithm>
#include <vector>

namespace attnsim {

/// `values` must not be empty. Of an even number, the mean of the middle two.
inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace attnsim
