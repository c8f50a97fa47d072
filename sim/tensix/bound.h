#pragma once

#include "sim/result/result.h"

namespace attnsim {

/// What limits a run, read from where its slowest core waited, from how busy the banks and links were, and from when
/// the other cores finished.
Bound find_bound(const Result& result, std::uint32_t chip_cores);

struct BusyLink {
  std::string name;  ///< "NoC 0, node 9,3 along x"
  double utilisation;
};

/// The `count` busiest links, the busiest first.
std::vector<BusyLink> busiest_links(const Result& result, std::size_t count);

}  // namespace attnsim
