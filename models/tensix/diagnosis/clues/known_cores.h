// Which cores a kernel knows of, going by its run-time arguments.
#pragma once

#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

/// Whether the arguments of `other` hold the waiter's NoC coordinates side by side.
bool is_told_of(const Program& program, const Processor& other, const Processor& waiter);

/// Whether they hold both of the waiter's coordinates anywhere, as with one row and a list of columns.
bool has_coordinates_of(const Program& program, const Processor& other, const Processor& waiter);

/// Whether two processors on different cores have each other's coordinates, at least one of them side by side.
bool are_partners(const Program& program, const Processor& one, const Processor& other);

}  // namespace attnsim::tensix
