// What is harmless in many a kernel, and worth a note once a run has gone wrong.
#pragma once

#include "models/tensix/standstill.h"

namespace attnsim::tensix {

/// After a race or a hang: signals that no wait ever took.
void note_unheeded_signals(World& world, const Standstill& chip);

/// Adds to a root the wait that let one of its word's signallers run ahead, if there is one.
void add_stale_wait(const World& world, const Standstill& chip, AgentId blamed, trace::HangRoot& root);

/// For the check of the outputs: pages that were pushed and never waited for.
void note_unclaimed_pages(World& world, const Standstill& chip);

}  // namespace attnsim::tensix
