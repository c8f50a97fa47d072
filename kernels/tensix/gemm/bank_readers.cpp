#include "kernels/tensix/gemm/bank_readers.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

namespace attnsim {
namespace {

/// A node's x and y, and whether the link leaves it downwards.
using NocLink = std::tuple<std::uint32_t, std::uint32_t, bool>;

/// NoC 0 goes right and then down, round a torus.
std::vector<NocLink> links_between(const tensix::NocSpec& noc, tensix::Node from, tensix::Node to) {
  std::vector<NocLink> links;
  for (; from.x != to.x; from.x = (from.x + 1) % noc.columns) links.emplace_back(from.x, from.y, false);
  for (; from.y != to.y; from.y = (from.y + 1) % noc.rows) links.emplace_back(from.x, from.y, true);
  return links;
}

}  // namespace

tensix::Cores bank_readers(const tensix::ChipSpec& chip, tensix::Cores grid, std::uint32_t count) {
  std::map<NocLink, std::uint32_t> bank_of_link;
  tensix::Cores readers;
  for (std::uint32_t reader = 0; reader < count; ++reader) {
    const std::uint32_t bank = reader % chip.dram.banks;
    const auto route_to = [&](tensix::CoreCoord core) {
      return links_between(chip.noc, chip.dram.endpoints[0][bank], chip.node_of(core));
    };
    const auto best = std::ranges::min_element(grid, {}, [&](tensix::CoreCoord core) {
      const std::vector<NocLink> links = route_to(core);
      const auto is_anothers = [&](const NocLink& link) {
        const auto taken = bank_of_link.find(link);
        return taken != bank_of_link.end() && taken->second != bank;
      };
      // A route that stays in its bank's row is in no later bank's way.
      const auto goes_down = [](const NocLink& link) { return std::get<bool>(link); };
      return std::tuple(std::ranges::count_if(links, is_anothers), std::ranges::count_if(links, goes_down),
                        links.size());
    });
    for (const NocLink& link : route_to(*best)) bank_of_link.emplace(link, bank);
    readers.push_back(*best);
    grid.erase(best);
  }
  return readers;
}

std::vector<std::uint32_t> request_channels(const tensix::ChipSpec& chip, const tensix::Cores& readers) {
  constexpr std::size_t kUnicastChannels = 4;
  std::vector<std::vector<NocLink>> routes;
  std::vector<std::uint32_t> channels;
  for (std::size_t reader = 0; reader < readers.size(); ++reader) {
    const std::size_t bank = reader % chip.dram.banks;
    routes.push_back(links_between(chip.noc, chip.node_of(readers[reader]), chip.dram.endpoints[0][bank]));
    std::array<std::uint32_t, kUnicastChannels> clashes{};
    for (std::size_t other = 0; other < reader; ++other) {
      const bool meets = std::ranges::find_first_of(routes.back(), routes[other]) != routes.back().end();
      if (meets && other % chip.dram.banks != bank) ++clashes.at(channels[other]);
    }
    channels.push_back(std::ranges::min_element(clashes) - clashes.begin());
  }
  return channels;
}

}  // namespace attnsim
