#include "sim/simulation.h"

#include "sim/chips.h"

namespace attnsim {

Simulation::Simulation(const Scenario& scenario, Inputs& inputs, const RunRequest& request)
    : chip_file_(chip_of(scenario.values(), inputs)),
      timing_only_(request.timing_only),
      machine_(make_tensix_machine(chip_file_, scenario, inputs, request)) {}

}  // namespace attnsim
