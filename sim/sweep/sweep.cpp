#include "sim/sweep/sweep.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "kernels/plan/files.h"
#include "kernels/toolchain/digest.h"
#include "models/common/error.h"
#include "models/common/text.h"
#include "sim/chips.h"
#include "sim/csv/csv.h"
#include "sim/input_files.h"
#include "sim/shell_words.h"
#include "sim/sweep/row.h"

namespace attnsim {
namespace {

void add_file(Digest& digest, const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_regular_file(path, error)) digest.add(digest_of(read_file(path)));
}

std::string id_of(const Digest& digest) {
  return fmt::format("v{}-{}", kSweepFormatVersion, digest.hex().substr(0, 10));
}

/// Earlier releases covered only the named files, and read less of a config.json. Without either, their id stands.
std::string extended(const std::string& earlier_id, const std::set<std::string>& named,
                     const std::set<std::string>& all) {
  const auto is_config = [](const std::string& path) { return has_extension(path, ".json"); };
  if (named == all && std::ranges::none_of(all, is_config)) return earlier_id;
  Digest digest;
  digest.add(earlier_id);
  for (const std::string& path : all) {
    if (!named.contains(path)) add_file(digest, path);
  }
  return id_of(digest);
}

}  // namespace

Sweep::Sweep(SweepRequest request) : request_(std::move(request)), base_(Scenario::from_arguments(request_.arguments)) {
  if (request_.varied.empty() && request_.points.empty()) throw InputError("a sweep needs --vary or --points");
  if (!request_.points.empty()) file_ = PointsFile::load(request_.points, request_.reading);
  keys_ = file_.keys;
  size_ = file_.rows.size();
  for (const std::string& argument : request_.varied) {
    const Axis& axis = axes_.emplace_back(argument);
    if (std::ranges::count(keys_, axis.key()) != 0) throw InputError(axis.key() + " is varied twice");
    keys_.push_back(axis.key());
    size_ *= axis.size();
    if (size_ > kMostSweepPoints) break;
  }
  if (size_ > kMostSweepPoints)
    throw InputError(fmt::format("the sweep is past the limit of {} points", kMostSweepPoints));
  check_keys_exist();
  std::set<std::string> named_paths;
  for (const Scenario& scenario : scenarios_with_other_files()) {
    named_paths.insert(scenario.paths().begin(), scenario.paths().end());
    input_paths_.merge(input_files_of(scenario));
  }
  earlier_id_ = fingerprint(named_paths);
  id_ = extended(earlier_id_, named_paths, input_paths_);
  // Its points are in the id, so saving it another way changes nothing.
  if (!request_.points.empty()) input_paths_.insert(request_.points);
}

Sweep Sweep::continuing(SweepRequest request, const std::string& table) {
  Sweep current(request);
  std::error_code error;
  if (request.points.empty() || !std::filesystem::is_regular_file(table, error)) return current;
  std::ifstream lines(table);
  std::string first_row;
  std::getline(std::getline(lines, first_row), first_row);
  const auto wrote_it = [&](const Sweep& sweep) { return SweepRow::parse(sweep, 0, trimmed(first_row)).has_value(); };
  if (wrote_it(current)) return current;
  request.reading = PointsReading::kLiteral;
  Sweep literal(std::move(request));
  return wrote_it(literal) ? literal : current;
}

void Sweep::check_keys_exist() const {
  for (const std::string& key : keys_) check_is_key(key);
  for (const auto& entry : base_.values()) check_is_key(entry.first);
  // Where the chip varies, a field may be known to only some.
  if (std::ranges::count(keys_, "chip") != 0) return;
  std::map<std::string, std::string> values = base_.values();
  for (const std::string& key : keys_) values[key] = "";
  Inputs inputs;
  chip_of(values, inputs);
}

std::vector<Scenario> Sweep::scenarios_with_other_files() const {
  std::set<std::string> assignments;
  const auto note = [&](const std::string& key, const std::string& value) {
    if (!value.empty() && (key == "model" || names_a_file(key, value))) assignments.insert(key + "=" + value);
  };
  for (const std::vector<std::string>& row : file_.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) note(keys_[i], row[i]);
  }
  for (const Axis& axis : axes_) {
    for (const std::string& value : axis.listed()) note(axis.key(), value);
  }
  std::vector<Scenario> scenarios = {base_};
  for (const std::string& assignment : assignments) scenarios.emplace_back(base_).set(assignment);
  return scenarios;
}

std::string Sweep::fingerprint(const std::set<std::string>& paths) const {
  Digest digest;
  digest.add(ATTNSIM_VERSION, request_.timing_only, base_.to_yaml(), csv_line(keys_));
  for (const std::vector<std::string>& row : file_.rows) digest.add(csv_line(row));
  for (const Axis& axis : axes_) {
    std::string values;
    for (std::size_t i = 0; i < axis.size(); ++i) {
      values += axis[i] + '\n';
      if (values.size() > 4096) values = digest_of(values);
    }
    digest.add(values);
  }
  for (const std::string& path : paths) add_file(digest, path);
  return id_of(digest);
}

std::vector<std::string> Sweep::values(std::size_t point) const {
  std::vector<std::string> values(keys_.size());
  auto value = values.rbegin();
  for (auto axis = axes_.rbegin(); axis != axes_.rend(); point /= (axis++)->size())
    *value++ = (*axis)[point % axis->size()];
  std::ranges::copy(file_.rows.at(point), values.begin());
  return values;
}

Scenario Sweep::scenario(std::size_t point) const {
  Scenario scenario = base_;
  const std::vector<std::string> own = values(point);
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (!own[i].empty()) scenario.set(keys_[i] + "=" + own[i]);
  }
  return scenario;
}

std::string Sweep::source(std::size_t point) const {
  if (request_.points.empty()) return "";
  return fmt::format("{}:{}", request_.points, file_.lines.at(point / (size_ / file_.rows.size())));
}

std::string Sweep::command(std::size_t point) const {
  std::vector<std::string> words = {"attnsim", "run"};
  words.insert(words.end(), request_.arguments.begin(), request_.arguments.end());
  const std::vector<std::string> own = values(point);
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (!own[i].empty()) words.push_back(keys_[i] + "=" + own[i]);
  }
  if (request_.timing_only) words.emplace_back("--timing-only");
  return shell_words(words);
}

}  // namespace attnsim
