// Puts a diagnosis into words.
#pragma once

#include <string>

#include "traces/hang/diagnosis.h"

namespace attnsim::trace {

/// "4 free pages of buffer 'data' (2 pages, 0 filled)"
std::string describe_wait(const Waiter& waiter);

/// The root in words. The caller fills in its members and cores.
HangRoot describe_root(const RootCause& root, const std::vector<Waiter>& waiters, const RunHistory& history,
                       const Catalog& catalog);

}  // namespace attnsim::trace
