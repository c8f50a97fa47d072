// At the end of a run, says who is stuck and who could have freed them. The hang analyzer does the rest.
#pragma once

#include "models/tensix/program/host_script.h"

namespace attnsim::tensix {

void emit_stuck_actors(World& world, const Program& program, const std::vector<std::unique_ptr<Core>>& cores,
                       HostScript& host);

}  // namespace attnsim::tensix
