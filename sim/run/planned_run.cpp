#include "sim/run/planned_run.h"

#include <algorithm>

#include "base/error.h"
#include "models/common/systemc/dram_port.h"
#include "sim/scenario/chips.h"

namespace attnsim {
namespace {

std::unique_ptr<Machine> make_machine(const ChipFile& chip, const Scenario& scenario, Inputs& inputs,
                                      const RunRequest& request) {
  inputs.names = StoredNames(scenario.folder());
  return (family_of(chip) == ChipFamily::kGpu ? make_gpu_machine : make_tensix_machine)(chip, scenario, inputs,
                                                                                        request);
}

}  // namespace

PlannedRun::PlannedRun(const Scenario& scenario, Inputs& inputs, const RunRequest& request) try
    : chip_file_(chip_of(scenario.values(), inputs)),
      timing_only_(request.timing_only),
      machine_(make_machine(chip_file_, scenario, inputs, request)) {
} catch (const InputError& error) {
  throw scenario.placed(error);
}

Result PlannedRun::result() const {
  machine_->scheduler().rethrow_failure();
  Result result = machine_->result();
  const bool has_other_dram = std::ranges::any_of(machine_->dram_ports(), &DramPort::is_bound);
  result.accuracy = has_other_dram ? Accuracy{.text = "no measurement applies, since another model times its DRAM"}
                                   : Accuracy::of(result.outline.family, chip_file_);
  return result;
}

}  // namespace attnsim
