#include "sim/run/simulation.h"

#include "models/common/systemc/scheduler_module.h"
#include "sim/api/systemc.h"

namespace attnsim {

Simulation::Simulation(const Scenario& scenario, Inputs& inputs, const RunRequest& request) {
  if (sc_core::sc_get_status() != sc_core::SC_ELABORATION)
    throw std::logic_error("SystemC runs one simulation in a process; fork for another");
  // NOLINTNEXTLINE(modernize-make-unique): the constructor is private.
  chip_.reset(new ChipModule("chip", [&] { return std::make_unique<PlannedRun>(scenario, inputs, request); }));
}

Simulation::~Simulation() = default;

PlannedRun& Simulation::planned() const { return chip_->run(); }

Result Simulation::run(trace::EventSink* sink) const {
  machine().set_sink(sink);
  sc_core::sc_start();
  return planned().result();
}

Result run_apart(const std::function<std::unique_ptr<Machine>()>& build) {
  sc_core::sc_curr_simcontext = nullptr;
  const std::unique_ptr<Machine> machine = build();
  sc_core::sc_start();
  machine->scheduler().rethrow_failure();
  return machine->result();
}

}  // namespace attnsim
