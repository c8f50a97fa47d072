// A Tensix kernel as the simulator sees it: keys in, a plan out. Each folder kernels/NAME with a NAME.cpp defines
// `Kernel NAME_kernel()`, and the build registers it.
#pragma once

#include <memory>

#include "base/files/npy.h"
#include "kernels/plan/inputs.h"
#include "kernels/plan/outline.h"
#include "kernels/plan/settings.h"
#include "kernels/workloads/check/check.h"
#include "models/tensix/program/program.h"

namespace attnsim {

namespace tensix {
class Chip;
}

class Plan : public Outline {
 public:
  virtual ~Plan() = default;

  /// After every run that was not stopped: raises findings about how it ended.
  virtual void inspect(tensix::Chip& /*chip*/) const {}
  /// After a run with values: raises findings about the outputs, and compares them, if there is a reference.
  virtual std::optional<Check> check(tensix::Chip& /*chip*/) const { return std::nullopt; }
  /// Nothing if the kernel has no output.
  virtual std::optional<Array> output(tensix::Chip& /*chip*/) const { return std::nullopt; }
  /// That the problem needs, without padding; 0 if unknown.
  virtual double flops() const { return 0; }

  tensix::Program program;
};

struct PlanContext {
  const Settings& settings;
  const tensix::ChipSpec& chip;
  Inputs& inputs;
};

struct Kernel {
  std::string_view name;
  std::string_view summary;
  std::vector<Key> keys;
  /// Throws InputError for a request that cannot run on the chip, and NotModelled for what the kernel lacks.
  std::unique_ptr<Plan> (*plan)(const PlanContext& context);
  /// It lets transfers overwrite each other on purpose, so `check_ordering` is off unless it is asked for.
  bool reuses_addresses = false;
};

template <typename ConcretePlan>
std::unique_ptr<Plan> make_plan(const PlanContext& context) {
  return std::make_unique<ConcretePlan>(context);
}

const std::vector<Kernel>& all_kernels();

}  // namespace attnsim
