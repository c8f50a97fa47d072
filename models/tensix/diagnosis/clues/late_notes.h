// Notes that are made after a run has gone wrong, about things that are harmless in many kernels.
#pragma once

#include "models/tensix/diagnosis/final_state.h"

namespace attnsim::tensix {

/// If the run had a race or a hang, notes the signals that nothing ever waited for.
void note_unheeded_signals(World& world, const Standstill& chip);

/// If a semaphore overshot because a stale value let a signaller's wait through, adds that wait to the hang's root.
void add_stale_wait(const World& world, const Standstill& chip, AgentId blamed, trace::HangRoot& root);

/// Records the pages that were pushed and never waited for, in case an output turns out wrong.
void note_unclaimed_pages(World& world, const Standstill& chip);

}  // namespace attnsim::tensix
