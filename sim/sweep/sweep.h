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
};

/// Points are numbered, and made when asked for, so their number costs no memory.
class Sweep {
 public:
  /// Throws InputError for what would be wrong at every point.
  explicit Sweep(SweepRequest request);

  const SweepRequest& request() const { return request_; }
  const std::vector<std::string>& keys() const { return keys_; }
  std::size_t size() const { return size_; }
  /// Differs if anything that decides a row does, the contents of the named files included.
  const std::string& id() const { return id_; }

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
  void note_files(const std::string& key, const std::string& value);
  std::string fingerprint() const;

  SweepRequest request_;
  Scenario base_;
  PointsFile file_ = {{}, {{}}};
  std::vector<Axis> axes_;
  std::vector<std::string> keys_;
  std::size_t size_ = 1;
  std::set<std::string> input_paths_;
  std::string id_;
};

/// The words as a POSIX shell would need them.
std::string shell_words(const std::vector<std::string>& words);

}  // namespace attnsim
