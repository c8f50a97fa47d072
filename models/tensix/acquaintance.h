// Which cores a kernel knows of, going by its run-time arguments.
#pragma once

#include "models/tensix/core/processor.h"

namespace attnsim::tensix {

/// Whether `other` has the waiter's node as a pair of coordinates.
bool is_told_of(const Program& program, const Processor& other, const Processor& waiter);

/// Or apart, as in one row and a list of columns.
bool has_coordinates_of(const Program& program, const Processor& other, const Processor& waiter);

/// Each has the other's coordinates, and at least one as a pair.
bool are_partners(const Program& program, const Processor& one, const Processor& other);

}  // namespace attnsim::tensix
