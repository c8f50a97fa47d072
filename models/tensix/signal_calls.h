// Whether a kernel's code has a call that could signal a waiter, going by what each call has been used for.
#pragma once

#include "models/tensix/standstill.h"

namespace attnsim::tensix {

/// An atomic, an inline write, or a multicast that has not only moved data.
bool has_signal(const Processor& processor);

/// The same, leaving out a call that has so far signalled only one other word that is in use. It may yet go on to this.
bool has_signal_for(const Standstill& chip, const Processor& other, const Processor& waiter);

/// Whether it could not change the waiter's semaphores even by a plain write or a store.
bool lacks_signal_for(const Processor& other, const Processor& waiter);

}  // namespace attnsim::tensix
