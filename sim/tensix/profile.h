// Where the time of a Tensix run went.
#pragma once

#include "models/tensix/names.h"
#include "models/tensix/program/layout.h"
#include "models/tensix/program/program.h"
#include "models/tensix/statistics.h"
#include "sim/result/result.h"

namespace attnsim {

struct TensixProfile final : Profile {
  tensix::Statistics statistics;
  std::vector<tensix::Region> l1_map;  ///< The slowest core's regions.
  std::string l1_map_text;

  /// Throws InputError if the run was on another family of chips.
  static const TensixProfile& of(const Result& result);
  const tensix::CoreStatistics& slowest_core() const;

  void add_json(const Result& result, Json& json) const override;
  std::string text(const Result& result) const override;
  std::string traffic_text(const Result& result) const override;
};

/// What limits a run, read from where its slowest core waited, from how busy the banks and links were, and from when
/// the other cores finished.
Bound find_bound(const Result& result, std::uint32_t chip_cores);

struct BusyLink {
  std::string name;  ///< "NoC 0, node 9,3 along x"
  double utilisation;
};

/// The `count` busiest links, the busiest first.
std::vector<BusyLink> busiest_links(const Result& result, std::size_t count);

/// Adds the chip as the report draws it.
void add_tensix_hardware(const tensix::ChipSpec& chip, const tensix::Program& program, const Result& result,
                         Json& json);

}  // namespace attnsim
