// The chip and the model in a trace of release 0.1.0, which accepted descriptions that are now refused.
#pragma once

#include "kernels/plan/inputs.h"

namespace attnsim {

/// Rewrites them so that the recorded run can be made again. A layer that is not its model's stays refused.
void migrate_descriptions(Inputs::Archive& archive);

}  // namespace attnsim
