// A chip of one family with a planned kernel on it. SystemC runs it once, and it can then be looked into.
#pragma once

#include "base/files/npy.h"
#include "kernels/plan/inputs.h"
#include "models/common/spec/chip_file.h"
#include "sim/result/result.h"
#include "sim/scenario/scenario.h"

namespace attnsim {

class DramPort;
class SchedulerModule;

struct RunRequest {
  bool timing_only = false;
  Cycle stop_at = std::numeric_limits<Cycle>::max();
  std::function<void(const std::string&)> print;  ///< Takes the kernels' DPRINT lines; null drops them.
  std::function<void(const std::string&)> warn;   ///< Takes each warning about the scenario; null drops them.
};

class Machine {
 public:
  virtual ~Machine() = default;

  virtual SchedulerModule& scheduler() const = 0;
  /// The port of each DRAM channel, to which another model may be bound.
  virtual std::vector<DramPort*> dram_ports() const = 0;
  /// Sets where the run's events go. With null, the default, they are dropped.
  virtual void set_sink(trace::EventSink* sink) = 0;

  /// Checks the outputs and sums up the run. Call it once, after the scheduler has ended the run without a failure.
  virtual Result result() = 0;
  virtual const trace::Catalog& catalog() const = 0;
  virtual double clock_mhz() const = 0;

  /// Nothing if the kernel has no output.
  virtual std::optional<Array> output() = 0;
  /// The state of every core, or of the one named.
  virtual Json snapshot(const std::string& only_core) = 0;
  virtual std::string snapshot_text(const Json& snapshot) const = 0;
  /// Chosen bytes or tiles of a core's memory. Throws InputError.
  virtual Json dump(const std::string& request) = 0;
  /// Adds what the report draws of the chip after the run: `Hardware` in viz/page/data.d.ts.
  virtual void add_hardware(const Result& /*result*/, Json& /*json*/) const {}
};

/// Plans the run, and makes the chip's modules as children of the module that is under construction.
/// Throws InputError or NotModelled. `inputs` must outlive the machine.
std::unique_ptr<Machine> make_tensix_machine(const ChipFile& chip, const Scenario& scenario, Inputs& inputs,
                                             const RunRequest& request);
std::unique_ptr<Machine> make_gpu_machine(const ChipFile& chip, const Scenario& scenario, Inputs& inputs,
                                          const RunRequest& request);

}  // namespace attnsim
