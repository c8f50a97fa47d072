// The kernel interface for Tensix chips.
#pragma once

#include "kernels/plan/kernel.h"
#include "models/tensix/program/program.h"

namespace attnsim {

namespace tensix {
class Chip;
}

struct TensixFamily {
  static constexpr ChipFamily kId = ChipFamily::kTensix;
  using Spec = tensix::ChipSpec;
  using Program = tensix::Program;
  using State = tensix::Chip;  ///< What a plan looks into after the run.
};

using TensixPlan = Plan<TensixFamily>;
using TensixPlanContext = PlanContext<TensixFamily>;

}  // namespace attnsim
