#include "kernels/tensix/flash_decode/teams.h"

#include <algorithm>
#include <span>
#include <utility>

namespace attnsim {

std::vector<Team> form_teams(const std::vector<TeamWork>& work, std::uint32_t cores, std::uint32_t most_splits) {
  const auto size_of = [](const TeamWork& piece) { return std::uint64_t{piece.sharers} * piece.blocks; };
  std::uint64_t total = 0;
  for (const TeamWork& piece : work) total += size_of(piece);

  // Splits are rounded down, so the split teams together need no more cores than there are.
  std::vector<Team> teams;
  for (const TeamWork& piece : work) {
    const std::uint64_t fair = std::uint64_t{piece.blocks} * cores / std::max<std::uint64_t>(total, 1);
    teams.push_back(
        {teams.size(), 0,
         static_cast<std::uint32_t>(std::clamp<std::uint64_t>(fair, 1, std::min(most_splits, piece.blocks)))});
  }
  const auto rank = [&](const Team& team) { return std::pair(team.splits > 1, size_of(work[team.work])); };
  std::ranges::stable_sort(teams, [&](const Team& a, const Team& b) { return rank(a) > rank(b); });

  // Times count blocks, and one more for a job's queries and output.
  std::vector<std::uint64_t> free_at(cores);
  for (Team& team : teams) {
    const TeamWork& piece = work[team.work];
    const std::uint32_t members = piece.sharers * team.splits;
    const auto cores_from = [&](std::uint32_t first) { return std::span(free_at).subspan(first, members); };
    std::uint64_t start = UINT64_MAX;
    for (std::uint32_t first = 0; first + members <= cores; ++first) {
      const std::uint64_t ready = std::ranges::max(cores_from(first));
      if (ready >= start) continue;
      start = ready;
      team.first_core = first;
    }
    std::ranges::fill(cores_from(team.first_core), start + piece.blocks / team.splits + 1);
  }
  return teams;
}

}  // namespace attnsim
