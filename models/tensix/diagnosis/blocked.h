// At the end of a run, says who is stuck and who could have freed them. The hang analyzer does the rest.
#pragma once

#include <set>

#include "models/tensix/program/host_script.h"

namespace attnsim::tensix {

void emit_stuck_actors(World& world, const Program& program, const std::vector<Core*>& cores, HostScript& host);

/// Adds a root to the hang for DRAM targets that never answered. It replaces the roots at which an agent in `held_up`
/// waits for its own transfers. If there is none, the host is shown as waiting. `silences` has a sentence for each
/// target.
void blame_silent_targets(trace::HangReport& hang, const std::vector<std::string>& silences,
                          const std::set<AgentId>& held_up);

}  // namespace attnsim::tensix
