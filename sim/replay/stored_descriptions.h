// The chip and the model in a trace of release 0.1.0, which accepted descriptions that are now refused.
#pragma once

#include "kernels/plan/inputs.h"

namespace attnsim {

/// Rewrites the chip and the model so that the recorded run can be made again. A run that simulated a Llama-style
/// layer for another kind of model stays refused.
void migrate_descriptions(Inputs::Archive& archive);

}  // namespace attnsim
