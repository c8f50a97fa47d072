// What a sweep simulates: a scenario, at each row of a points file, at each combination of the varied values.
#pragma once

#include "sim/scenario.h"
#include "sim/sweep/axis.h"
#include "sim/sweep/points_file.h"

namespace attnsim {

struct SweepRequest {
  std::vector<std::string> arguments;  ///< As for `attnsim run`.
  std::vector<std::string> varied;
  std::string points;
  bool timing_only = false;
  PointsReading reading = PointsReading::kCurrent;
};

/// Points are numbered, and made when asked for, so their number costs no memory.
class Sweep {
 public:
  /// Throws InputError for what would be wrong at every point.
  explicit Sweep(SweepRequest request);
  /// With its points read in the way that the rows of that table, if it has any, were.
  static Sweep continuing(SweepRequest request, const std::string& table);

  const SweepRequest& request() const { return request_; }
  const std::vector<std::string>& keys() const { return keys_; }
  std::size_t size() const { return size_; }
  /// Differs if anything that decides a row does, the contents of the named files included.
  const std::string& id() const { return id_; }
  /// As in the tables of releases that left out a chip file's bases, and read less of a model's config.
  const std::string& earlier_id() const { return earlier_id_; }
  const std::vector<std::string>& warnings() const { return file_.warnings; }

  const std::set<std::string>& input_paths() const { return input_paths_; }

  /// One for each key. An empty one leaves the key as the scenario has it.
  std::vector<std::string> values(std::size_t point) const;
  Scenario scenario(std::size_t point) const;
  /// Its row of the points file, as "points.csv:4"; empty if there is no such file.
  std::string source(std::size_t point) const;
  /// For a shell.
  std::string command(std::size_t point) const;

 private:
  void check_keys_exist() const;
  /// The base, and one for each value that may lead to a file.
  std::vector<Scenario> scenarios_with_other_files() const;
  std::string fingerprint(const std::set<std::string>& paths) const;

  SweepRequest request_;
  Scenario base_;
  PointsFile file_ = {{}, {{}}};
  std::vector<Axis> axes_;
  std::vector<std::string> keys_;
  std::size_t size_ = 1;
  std::set<std::string> input_paths_;
  std::string id_;
  std::string earlier_id_;
};

}  // namespace attnsim
