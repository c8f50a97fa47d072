// A kernel as the simulator sees it, on any chip: keys in, a plan out. A folder kernels/FAMILY/NAME with a NAME.cpp
// defines `Kernel NAME_FAMILY_kernel()`, and the build adds it to `all_kernels()`.
//
// The templates take a family's traits, `TensixFamily` or `GpuFamily` of kernels/FAMILY/plan.h.
#pragma once

#include <any>
#include <memory>
#include <optional>

#include "base/files/npy.h"
#include "kernels/plan/inputs.h"
#include "kernels/plan/outline.h"
#include "kernels/plan/settings.h"
#include "kernels/workloads/check/check.h"

namespace attnsim {

enum class ChipFamily : std::uint8_t { kTensix, kGpu };

/// What a plan is made from.
template <typename Family>
struct PlanContext {
  Settings& settings;
  const typename Family::Spec& chip;
  Inputs& inputs;
};

/// A program for the chip, and the way to judge what it did. A kernel's plan is constructed from a `Context`. It throws
/// InputError for a request that cannot run on the chip, and NotModelled for what the kernel lacks.
template <typename Family>
class Plan : public Outline {
 public:
  using Traits = Family;
  using Context = PlanContext<Family>;

  virtual ~Plan() = default;

  /// Raises findings about how the run ended. Called after every run that was not stopped early.
  virtual void inspect(typename Family::State& /*chip*/) const {}
  /// Raises findings about the outputs, and compares them if there is a reference. Called after a run with values.
  virtual std::optional<Check> check(typename Family::State& /*chip*/) const { return std::nullopt; }
  /// Nothing if the kernel has no output.
  virtual std::optional<Array> output(typename Family::State& /*chip*/) const { return std::nullopt; }
  /// The operations that the problem needs, without padding; 0 if unknown.
  virtual double flops() const { return 0; }

  /// A GPU plan that autotunes hides this with its own. Each candidate is `key=value` words, and the fastest is run.
  static std::vector<std::string> candidates(const Context& /*context*/) { return {}; }

  typename Family::Program program;
};

/// Makes the plans of one kernel. It hides the chip's types, so that all kernels fit in one list.
class Planner {
 public:
  template <typename ConcretePlan>
  static Planner of() {
    using Family = typename ConcretePlan::Traits;
    const auto make = [](const PlanContext<Family>& context) -> std::unique_ptr<Plan<Family>> {
      return std::make_unique<ConcretePlan>(context);
    };
    return {Family::kId, Functions<Family>{make, ConcretePlan::candidates}};
  }

  ChipFamily family() const { return family_; }
  template <typename Family>
  std::unique_ptr<Plan<Family>> plan(const PlanContext<Family>& context) const {
    return std::any_cast<Functions<Family>>(functions_).plan(context);
  }
  template <typename Family>
  std::vector<std::string> candidates(const PlanContext<Family>& context) const {
    return std::any_cast<Functions<Family>>(functions_).candidates(context);
  }

 private:
  template <typename Family>
  struct Functions {
    std::unique_ptr<Plan<Family>> (*plan)(const PlanContext<Family>&);
    std::vector<std::string> (*candidates)(const PlanContext<Family>&);
  };

  Planner(ChipFamily family, std::any functions) : family_(family), functions_(std::move(functions)) {}

  ChipFamily family_;
  std::any functions_;
};

struct Kernel {
  std::string_view name;
  std::string_view summary;
  std::vector<Key> keys;
  Planner planner;
  /// This is the kernel that runs on its family's chips when the scenario names none.
  bool is_default = false;
  /// Its transfers overwrite each other on purpose, so `check_ordering` is off unless it is asked for.
  bool reuses_addresses = false;

  ChipFamily family() const { return planner.family(); }
};

/// The name of the kernel that runs the user's file when the key `kernel` is a path.
inline constexpr std::string_view kKernelFile = "FILE.cpp";

/// The kernels of every family. Two families may each have a kernel of the same name.
const std::vector<Kernel>& all_kernels();

}  // namespace attnsim
