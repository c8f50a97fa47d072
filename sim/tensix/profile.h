// Where the time of a Tensix run went.
#pragma once

#include "models/tensix/names.h"
#include "models/tensix/program/layout.h"
#include "models/tensix/statistics.h"
#include "sim/result/result.h"

namespace attnsim {

struct TensixProfile final : Profile {
  tensix::Statistics statistics;
  std::vector<tensix::Region> l1_map;  ///< Of the slowest core.
  std::string l1_map_text;

  /// Throws InputError if the run was on another family of chips.
  static const TensixProfile& of(const Result& result);
  const tensix::CoreStatistics& slowest_core() const;

  void add_json(const Result& result, Json& json) const override;
  std::string text(const Result& result) const override;
  std::string traffic_text(const Result& result) const override;
};

}  // namespace attnsim
