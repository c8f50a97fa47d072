#include "sim/simulation.h"

#include "models/common/error.h"
#include "sim/chips.h"

namespace attnsim {

Simulation::Simulation(const Scenario& scenario, Inputs& inputs, const RunRequest& request) try
    : chip_file_(chip_of(scenario.values(), inputs)),
      timing_only_(request.timing_only),
      machine_(
          (gpu::is_gpu(chip_file_) ? make_gpu_machine : make_tensix_machine)(chip_file_, scenario, inputs, request)) {
} catch (const InputError& error) {
  throw InputError(scenario.placed(error.what()));
}

}  // namespace attnsim
