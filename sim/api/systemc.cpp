#include "sim/api/systemc.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "models/common/systemc/dram_port.h"
#include "sim/api/outcome_json.h"
#include "sim/jobs/outcome.h"
#include "sim/run/planned_run.h"
#include "sim/run/warning.h"

namespace attnsim {
inline namespace v1 {
namespace {

/// Turns attnsim's own exceptions into the public one.
void with_public_errors(const std::function<void()>& action) {
  const JobOutcome outcome = attempted(action);
  if (outcome.status == kExitBadInput) throw Error(Error::Kind::kBadInput, outcome.text);
  if (outcome.status == kExitNotModelled) throw Error(Error::Kind::kNotModelled, outcome.text);
  if (outcome.status != kExitOk) throw Error(Error::Kind::kInternal, outcome.text);
}

Scenario scenario_of(const ChipSetup& setup) {
  std::vector<std::string> arguments;
  if (!setup.scenario.empty()) arguments.push_back(setup.scenario);
  for (const auto& [key, value] : setup.keys) arguments.push_back(fmt::format("{}={}", key, value));
  return Scenario::from_arguments(arguments);
}

}  // namespace

struct ChipModule::Parts {
  Scenario scenario;
  Inputs inputs;
  std::string messages;
  std::unique_ptr<PlannedRun> run;
  std::optional<Outcome> outcome;
};

ChipModule::ChipModule(const sc_core::sc_module_name& name, const ChipSetup& setup)
    : sc_module(name), parts_(std::make_unique<Parts>()) {
  const auto keep_message = [this](const std::string& line) { parts_->messages += line + "\n"; };
  const auto keep_warning = [keep_message](const std::string& text) { keep_message(warning_line(text)); };
  with_public_errors([&] {
    parts_->scenario = scenario_of(setup);
    parts_->run = std::make_unique<PlannedRun>(
        parts_->scenario, parts_->inputs,
        RunRequest{.timing_only = setup.timing_only, .print = keep_message, .warn = keep_warning});
  });
  if (setup.in_step) run().machine().scheduler().keep_in_step();
}

ChipModule::ChipModule(const sc_core::sc_module_name& name, const std::function<std::unique_ptr<PlannedRun>()>& plan)
    : sc_module(name), parts_(std::make_unique<Parts>()) {
  parts_->run = plan();
}

ChipModule::~ChipModule() = default;

PlannedRun& ChipModule::run() const { return *parts_->run; }
double ChipModule::clock_mhz() const { return run().machine().clock_mhz(); }
sc_core::sc_time ChipModule::time_of(std::uint64_t cycle) const { return run().machine().scheduler().time_of(cycle); }
std::size_t ChipModule::dram_channels() const { return run().machine().dram_ports().size(); }
const sc_core::sc_event& ChipModule::finished_event() const { return run().machine().scheduler().ended(); }
bool ChipModule::is_finished() const { return run().machine().scheduler().has_ended(); }

tlm::tlm_bw_transport_if<>& ChipModule::connect_dram(std::size_t channel, tlm::tlm_fw_transport_if<>& target,
                                                     const std::string& target_name, const DramOptions& options) {
  const std::vector<DramPort*> ports = run().machine().dram_ports();
  with_public_errors([&] {
    if (channel >= ports.size())
      throw InputError(fmt::format("'{}' has {} DRAM channels, so no channel {}", name(), ports.size(), channel));
    ports[channel]->bind(
        target, {target_name, options.burst_bytes, options.base_address, options.max_open_bursts, options.patience});
  });
  return *ports[channel];
}

const Outcome& ChipModule::outcome() {
  if (parts_->outcome) return *parts_->outcome;
  with_public_errors([&] {
    if (!is_finished())
      throw InputError(fmt::format("'{}' has not finished: run the simulation until its finished_event", name()));
    Outcome outcome = {.json = json_text(to_json(run().result())), .messages = parts_->messages};
    read_fields(outcome);
    parts_->outcome = std::move(outcome);
  });
  return *parts_->outcome;
}

std::vector<float> ChipModule::output() {
  const bool has_hung = outcome().status == "deadlock";
  std::vector<float> values;
  with_public_errors([&] {
    if (run().timing_only()) throw InputError("the output needs the values that timing_only skips");
    if (has_hung) throw InputError("the run hung, so it has no output");
    std::optional<Array> array = run().machine().output();
    if (!array) throw InputError("the kernel has no output that is checked");
    values = std::move(array->values);
  });
  return values;
}

}  // namespace v1
}  // namespace attnsim
