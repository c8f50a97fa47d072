#include "sim/simulation.h"

#include "sim/chips.h"
#include "sim/result/bound.h"

namespace attnsim {
namespace {

Status status_of(const Result& result, tensix::Ending ending, bool has_error) {
  if (ending == tensix::Ending::kHung) return Status::kDeadlock;
  if (has_error) return Status::kFault;
  if (result.check && !result.check->passed) return Status::kMismatch;
  return ending == tensix::Ending::kStopped ? Status::kStopped : Status::kOk;
}

}  // namespace

Simulation::Simulation(const Scenario& scenario, Inputs& inputs, const RunRequest& request)
    : chip_file_(chip_of(scenario.values(), inputs)),
      spec_(tensix::ChipSpec::from(chip_file_)),
      kernel_(kernel_of(scenario)) {
  for (const std::string& warning : check_keys(scenario, kernel_)) {
    if (request.print) request.print("attnsim: warning: " + warning);
  }
  const Settings settings(scenario.values(), joined({general_keys(), kernel_.keys}));
  plan_ = kernel_.plan({settings, spec_, inputs});
  options_ = run_options(settings, kernel_, plan_->program);
  options_.timing_only = request.timing_only;
  options_.stop_at = request.stop_at;
  options_.print = request.print;
  chip_ = std::make_unique<tensix::Chip>(spec_, plan_->program, options_);
}

Result Simulation::run(trace::EventSink* sink) {
  tensix::RunReport report = chip_->run(sink);
  Result result = {.kernel = std::string(kernel_.name),
                   .chip = spec_.name,
                   .description = plan_->description,
                   .family = plan_->family,
                   .clock_mhz = spec_.clock_mhz,
                   .dram_peak_bytes_per_cycle = spec_.dram.peak_bytes_per_cycle * spec_.dram.banks,
                   .timing_only = options_.timing_only,
                   .cycles = report.cycles,
                   .hang = std::move(report.hang),
                   .statistics = std::move(report.statistics)};
  if (report.ending != tensix::Ending::kStopped) {
    plan_->inspect(*chip_);
    if (!options_.timing_only) result.check = plan_->check(*chip_);
  }
  tensix::World& world = chip_->world();
  result.status = status_of(result, report.ending, world.findings.has_error());
  result.findings = world.findings.sorted();
  result.zones = std::move(world.zones);
  result.bound = find_bound(result);
  result.l1_map = l1_map(spec_, plan_->program, result.slowest_core().core);
  result.l1_map_text = l1_map_text(spec_, result.l1_map);
  return result;
}

}  // namespace attnsim
