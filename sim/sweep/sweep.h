// What a sweep simulates: a scenario, at each row of a points file, at each combination of the varied values.
#pragma once

#include "sim/scenario/scenario.h"
#include "sim/sweep/points/axis.h"
#include "sim/sweep/points/covered_files.h"
#include "sim/sweep/points/points_file.h"

namespace attnsim {

struct SweepRequest {
  std::vector<std::string> arguments;  ///< As for `attnsim run`.
  std::vector<std::string> varied;
  std::string points;
  bool timing_only = false;
  std::vector<std::string> allowed_kernels;  ///< GPU kernel files that the points may name, besides the scenario's.
};

/// Points are numbered, and made when asked for, so their number costs no memory.
class Sweep {
 public:
  /// Throws InputError for what would be wrong at every point.
  explicit Sweep(SweepRequest request);

  const SweepRequest& request() const { return request_; }
  const std::vector<std::string>& keys() const { return keys_; }
  std::size_t size() const { return size_; }
  /// The fingerprint. It differs if anything that decides a row does: a key, a file, or this build of attnsim.
  const std::string& id() const { return id_; }

  const CoveredFiles& files() const { return files_; }

  /// The point's value for each key. An empty one leaves the key as the scenario has it.
  std::vector<std::string> values(std::size_t point) const;
  Scenario scenario(std::size_t point) const;
  /// The point's place in the points file, as "points.csv:4"; empty if there is no such file.
  std::string source(std::size_t point) const;
  /// The shell command that runs this point alone.
  std::string command(std::size_t point) const;

 private:
  void check_keys_exist() const;
  void check_points_name_no_host_code() const;
  /// The base scenario, and a copy of it for each varied value that may lead to a file.
  std::vector<Scenario> scenarios_with_other_files() const;
  std::string fingerprint() const;

  SweepRequest request_;
  Scenario base_;
  PointsFile file_ = {{}, {{}}};
  std::vector<Axis> axes_;
  std::vector<std::string> keys_;
  std::size_t size_ = 1;
  CoveredFiles files_;
  std::string id_;
};

}  // namespace attnsim
