// Deals unequal pieces of work to teams of consecutive cores.
#pragma once

#include <cstdint>
#include <vector>

namespace attnsim {

/// Blocks of keys that several cores walk together, each with queries of its own.
struct TeamWork {
  std::uint32_t sharers;
  std::uint32_t blocks;
};

/// `splits` chains of `sharers` cores, one after another. Each chain takes a run of the blocks.
struct Team {
  std::size_t work;  ///< An index into the list of work.
  std::uint32_t first_core;
  std::uint32_t splits;
};

/// Work that is longer than twice a core's fair share is split, and no core is in two split teams. The rest goes,
/// largest first, to the cores that are free soonest. Every core must take its work in the order of the result, or
/// chains could wait for each other. No work may have more sharers than there are cores.
std::vector<Team> form_teams(const std::vector<TeamWork>& work, std::uint32_t cores, std::uint32_t most_splits);

}  // namespace attnsim
