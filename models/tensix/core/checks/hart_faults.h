#pragma once

#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

/// Raises the finding for a stop that is the kernel's fault. kBudget means that it ran out of idle instructions.
/// Throws NotModelled where the fault may only be one of the model.
void report_hart_fault(Processor& processor, Hart::Stop stop);

/// Throws NotModelled for a trap that this kind of processor, or this release, does not have.
[[noreturn]] void reject_call(const Processor& processor);

}  // namespace attnsim::tensix
