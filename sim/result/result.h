// What a run found.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "kernels/plan/outline.h"
#include "kernels/workloads/check/check.h"
#include "models/common/schedule/run.h"
#include "sim/result/accuracy.h"
#include "traces/hang/hang.h"

namespace attnsim {

using Json = nlohmann::ordered_json;

enum class Status : std::uint8_t { kOk, kStopped, kMismatch, kFault, kDeadlock };
std::string_view name_of(Status status);
constexpr bool is_failure(Status status) { return status > Status::kStopped; }

struct Bound {
  std::string name;  ///< One of those in docs/results.md.
  std::string reason;
};

struct Traffic {
  Bytes dram_read_bytes = 0;
  Bytes dram_write_bytes = 0;
  /// The written bytes that L2 holds at the end, less those it held at the start. They have not reached DRAM.
  std::int64_t unflushed_bytes = 0;
  std::uint64_t transactions = 0;  ///< Calls that move data, not packets.
};

/// One launch of a run that has several.
struct Stage {
  std::string name;
  Cycle cycles = 0;  ///< Includes the gap before it, so that stages add up to the run.
  Traffic traffic;
  Bound bound;
};

/// The bound of the stages that take the most time together.
Bound bound_of_stages(const std::vector<Stage>& stages);

struct Result;

/// Where the time went, in the terms of one family of chips.
class Profile {
 public:
  virtual ~Profile() = default;
  virtual void add_json(const Result& result, Json& json) const = 0;
  /// The last part of the summary.
  virtual std::string text(const Result& result) const = 0;
  /// The last words of the summary's line on DRAM.
  virtual std::string traffic_text(const Result& result) const = 0;
};

struct Result {
  Status status = Status::kOk;
  std::string kernel;
  std::string chip;
  Outline outline;
  double clock_mhz = 1;
  double dram_peak_bytes_per_cycle = 0;
  bool timing_only = false;
  Cycle cycles = 0;
  std::optional<Check> check;
  Bound bound;
  Traffic traffic;
  std::vector<trace::Finding> findings;
  trace::HangReport hang;
  std::vector<Zone> zones;
  std::shared_ptr<const Profile> profile;
  std::vector<Stage> stages;
  double flops = 0;  ///< The operations that the problem needs, without padding; 0 if unknown.
  Accuracy accuracy;

  double time_us() const { return static_cast<double>(cycles) / clock_mhz; }
  /// `part` as a share of the run's cycles, from 0 to 1.
  double share(Cycle part) const { return cycles == 0 ? 0 : static_cast<double>(part) / static_cast<double>(cycles); }
  /// DRAM's traffic as a share of the peak rate of all banks, from 0 to 1.
  double dram_utilisation() const;
  /// Sets `status` from how the run ended, the findings and the check.
  void settle_status(Ending ending);
};

Json to_json(const Result& result);
Json zones_json(const std::vector<Zone>& zones);
/// Adds the fields `findings`, `blocked` and `hang`.
void add_faults(Json& json, const std::vector<trace::Finding>& findings, const trace::HangReport& hang);
/// The JSON as text, with any invalid UTF-8 from the user's files replaced.
std::string json_text(const Json& json);

std::string summary_text(const Result& result);
/// A size for people, such as "32.0 MiB".
std::string bytes_text(Bytes bytes);

}  // namespace attnsim
