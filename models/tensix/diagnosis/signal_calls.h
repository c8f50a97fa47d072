// Whether a kernel's code has a call that could signal a waiter, going by what each call has been used for.
#pragma once

#include "models/tensix/diagnosis/final_state.h"

namespace attnsim::tensix {

/// Whether the code has an atomic, an inline write, or a multicast that has not only moved data.
bool has_signal(const Processor& processor);

/// As `has_signal`, but leaves out calls that have so far signalled only one other word, which something reads.
bool has_signal_for(const Standstill& chip, const Processor& other, const Processor& waiter);

/// Whether `other` has no way to change the waiter's semaphores, not even a plain write or a store.
bool lacks_signal_for(const Processor& other, const Processor& waiter);

}  // namespace attnsim::tensix
