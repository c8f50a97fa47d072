// What a run found.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "kernels/plan/kernel.h"
#include "models/tensix/layout.h"
#include "models/tensix/statistics.h"
#include "models/tensix/world.h"

namespace attnsim {

enum class Status : std::uint8_t { kOk, kStopped, kMismatch, kFault, kDeadlock };
std::string_view name_of(Status status);
constexpr bool is_failure(Status status) { return status > Status::kStopped; }

struct Bound {
  std::string name;  ///< compute, dram, noc, latency, issue or sync.
  std::string reason;
};

struct Result {
  Status status = Status::kOk;
  std::string kernel;
  std::string chip;
  std::string description;
  std::string family;
  double clock_mhz = 1;
  double dram_peak_bytes_per_cycle = 0;
  bool timing_only = false;
  Cycle cycles = 0;
  std::optional<Check> check;
  Bound bound;
  std::vector<trace::Finding> findings;
  trace::HangReport hang;
  std::vector<tensix::Zone> zones;
  tensix::Statistics statistics;
  std::vector<tensix::Region> l1_map;  ///< Of the slowest core.
  std::string l1_map_text;

  double time_us() const { return static_cast<double>(cycles) / clock_mhz; }
  /// The part of the run that so many cycles are, from 0 to 1.
  double share(Cycle part) const { return cycles == 0 ? 0 : static_cast<double>(part) / static_cast<double>(cycles); }
  tensix::BankStatistics dram_total() const;
  /// Of the peak rate of all banks, from 0 to 1.
  double dram_utilisation() const;
  const tensix::CoreStatistics& slowest_core() const;
};

using Json = nlohmann::ordered_json;

Json to_json(const Result& result);
/// The fields `findings`, `blocked` and `hang`.
void add_faults(Json& json, const std::vector<trace::Finding>& findings, const trace::HangReport& hang);
/// With any invalid UTF-8 from the user's files replaced.
std::string json_text(const Json& json);

std::string summary_text(const Result& result);

}  // namespace attnsim
