// Whether a kernel's code has a call that could signal a waiter, going by what each call has been used for.
#pragma once

#include "models/tensix/standstill.h"

namespace attnsim::tensix {

/// An atomic, an inline write or a multicast.
bool has_signal_for(const Standstill& chip, const Processor& other, const Processor& waiter);

/// Whether it could not change the waiter's words even by a plain write or a store.
bool lacks_signal_for(const Standstill& chip, const Processor& other, const Processor& waiter);

}  // namespace attnsim::tensix
