#include "sim/sweep/sweep.h"

#include <fmt/format.h>

#include "base/digest.h"
#include "base/error.h"
#include "base/text/csv.h"
#include "base/text/shell_words.h"
#include "base/text/text.h"
#include "sim/jobs/outcome.h"
#include "sim/scenario/chips.h"
#include "sim/scenario/host_code.h"
#include "sim/scenario/keys.h"
#include "sim/sweep/table/row.h"

namespace attnsim {

Sweep::Sweep(SweepRequest request) : request_(std::move(request)), base_(Scenario::from_arguments(request_.arguments)) {
  if (request_.varied.empty() && request_.points.empty()) throw InputError("a sweep needs --vary or --points");
  if (!request_.points.empty()) file_ = PointsFile::load(request_.points);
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
  check_points_name_no_host_code();
  files_ = CoveredFiles(scenarios_with_other_files());
  id_ = fingerprint();
}

void Sweep::check_points_name_no_host_code() const {
  const auto column = static_cast<std::size_t>(std::ranges::find(file_.keys, "kernel") - file_.keys.begin());
  if (column == file_.keys.size()) return;
  std::vector<std::string> named = request_.allowed_kernels;
  if (base_.values().contains("kernel")) named.push_back(base_.values().at("kernel"));
  std::set<std::string> seen;
  for (std::size_t row = 0; row < file_.rows.size(); ++row) {
    if (!seen.insert(file_.rows[row][column]).second) continue;
    try {
      Scenario scenario = base_;
      scenario.set("kernel=" + file_.rows[row][column]);
      check_host_code_is_named(scenario, named);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: line {}: {}", request_.points, file_.lines[row], error.what()));
    }
  }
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
    const Key* declared = find_key(all_keys(), key);
    // A bare name may be a folder, and a part of a program may have paths inside.
    const bool may_lead_to_a_file = is_program_key(key)
                                        ? !parse_number(value)
                                        : declared != nullptr && declared->type.kind == KeyType::Kind::kNameOrPath;
    if (!value.empty() && (may_lead_to_a_file || names_a_file(key, value))) assignments.insert(key + "=" + value);
  };
  for (const std::vector<std::string>& row : file_.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) note(keys_[i], row[i]);
  }
  for (const Axis& axis : axes_) {
    for (const std::string& value : axis.listed()) note(axis.key(), value);
  }
  std::vector<Scenario> scenarios = {base_};
  for (const std::string& assignment : assignments) {
    // A bad value is ignored here; the row of its point reports it.
    attempted([&] { scenarios.emplace_back(base_).set(assignment); });
  }
  return scenarios;
}

std::string Sweep::fingerprint() const {
  Digest digest;
  // The program holds the models, the built-in chips and kernels, and the device headers.
  digest.add(digest_of_file("/proc/self/exe"), files_.digest(), request_.timing_only, base_.to_yaml(), csv_line(keys_));
  for (const std::vector<std::string>& row : file_.rows) digest.add(csv_line(row));
  for (const Axis& axis : axes_) {
    std::string values;
    for (std::size_t i = 0; i < axis.size(); ++i) {
      values += axis[i] + '\n';
      if (values.size() > 4096) values = digest_of(values);
    }
    digest.add(values);
  }
  return fmt::format("v{}-{}", kSweepFormatVersion, digest.hex().substr(0, kFingerprintDigits));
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
