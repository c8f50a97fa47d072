#include "sim/run/simulation.h"

#include "base/error.h"
#include "sim/scenario/chips.h"

namespace attnsim {
namespace {

std::unique_ptr<Machine> make_machine(const ChipFile& chip, const Scenario& scenario, Inputs& inputs,
                                      const RunRequest& request) {
  inputs.names = StoredNames(scenario.folder());
  return (gpu::is_gpu(chip) ? make_gpu_machine : make_tensix_machine)(chip, scenario, inputs, request);
}

}  // namespace

Simulation::Simulation(const Scenario& scenario, Inputs& inputs, const RunRequest& request) try
    : chip_file_(chip_of(scenario.values(), inputs)),
      timing_only_(request.timing_only),
      machine_(make_machine(chip_file_, scenario, inputs, request)) {
} catch (const InputError& error) {
  throw InputError(scenario.placed(error.what()));
}

Result Simulation::run(trace::EventSink* sink) const {
  Result result = machine_->run(sink);
  result.accuracy = Accuracy::of(result.outline.family, chip_file_);
  return result;
}

}  // namespace attnsim
