#include "sim/tensix/bound.h"

#include <fmt/core.h>

#include "sim/tensix/profile.h"

namespace attnsim {
namespace {

using tensix::Activity;
using tensix::ProcessorStatistics;
using tensix::Unit;

/// A shared resource this busy makes its users queue.
constexpr double kSaturated = 0.6;
/// With a bank this busy, a faster NoC would gain little.
constexpr double kExhausted = 0.8;
/// Compute that waits less than this for its input would not gain much from faster reads.
constexpr double kStarved = 0.15;

Cycle spent(const ProcessorStatistics& processor, Activity activity) {
  return processor.cycles.at(static_cast<std::size_t>(activity));
}

std::optional<Bound> compute_bound(const Result& result) {
  const tensix::CoreStatistics& core = TensixProfile::of(result).slowest_core();
  const auto unpack = std::ranges::find(core.processors, Unit::kTrisc0, &ProcessorStatistics::unit);
  if (unpack == core.processors.end()) return std::nullopt;
  const double starved = result.share(unpack->input_wait);
  const Cycle busiest_engine = std::ranges::max(core.engine_busy);
  const bool engines_dominate = result.share(busiest_engine) > starved && result.share(busiest_engine) > 2 * kStarved;
  if (!engines_dominate || (starved > kStarved && result.share(busiest_engine) < 1 - 2 * kStarved)) return std::nullopt;
  return Bound{
      "compute",
      fmt::format(
          "the vector unit works {:.0f}% of the time and the matrix unit {:.0f}%; compute waits {:.0f}% for its input",
          100 * result.share(core.math.vector), 100 * result.share(core.math.matrix), 100 * starved)};
}

std::optional<Bound> bandwidth_bound(const Result& result) {
  const tensix::Statistics& statistics = TensixProfile::of(result).statistics;
  const auto bank = std::ranges::max_element(statistics.banks, {}, &tensix::BankStatistics::busy);
  const double bank_use = result.share(bank->busy);
  const std::vector<BusyLink> links = busiest_links(result, 1);
  const double link_use = links.empty() ? 0 : links.front().utilisation;
  if (std::max(bank_use, link_use) < kSaturated) return std::nullopt;
  if (link_use > bank_use && bank_use < kExhausted) {
    return Bound{"noc", fmt::format("{} is busy {:.0f}% of the time, the busiest DRAM bank {:.0f}%", links.front().name,
                                    100 * link_use, 100 * bank_use)};
  }
  return Bound{"dram", fmt::format("bank {} is busy {:.0f}% of the time, the busiest link {:.0f}%",
                                   bank - statistics.banks.begin(), 100 * bank_use, 100 * link_use)};
}

Bound processor_bound(const Result& result) {
  const auto working = [](const ProcessorStatistics& processor) {
    return spent(processor, Activity::kBusy) + spent(processor, Activity::kNocWait);
  };
  const ProcessorStatistics& processor =
      *std::ranges::max_element(TensixProfile::of(result).slowest_core().processors, {}, working);
  const std::string_view name = name_of(processor.unit);
  const double busy = result.share(spent(processor, Activity::kBusy));
  const double noc = result.share(spent(processor, Activity::kNocWait));
  if (busy + noc < 2 * kStarved) return {"sync", "the slowest core mostly waits for other cores or the host"};
  if (busy > noc) return {"issue", fmt::format("{} executes instructions {:.0f}% of the time", name, 100 * busy)};
  return {"latency", fmt::format("{} waits at NoC barriers {:.0f}% of the time though no bank or link is saturated; "
                                 "move more with each barrier",
                                 name, 100 * noc)};
}

}  // namespace

std::vector<BusyLink> busiest_links(const Result& result, std::size_t count) {
  constexpr std::array<std::string_view, 4> kWays = {"into the network", "along x", "along y", "out of the network"};
  const tensix::Statistics& statistics = TensixProfile::of(result).statistics;
  std::vector<BusyLink> links;
  for (std::size_t noc = 0; noc < statistics.links.size(); ++noc) {
    for (const tensix::LinkLoad& link : statistics.links[noc]) {
      links.push_back({fmt::format("NoC {} at node {},{} {}", noc, link.from.x, link.from.y,
                                   kWays.at(static_cast<std::size_t>(link.port))),
                       result.share(link.flits)});
    }
  }
  std::ranges::stable_sort(links, std::greater<>(), &BusyLink::utilisation);
  links.resize(std::min(links.size(), count));
  return links;
}

Bound find_bound(const Result& result) {
  if (auto bound = compute_bound(result)) return *bound;
  if (auto bound = bandwidth_bound(result)) return *bound;
  return processor_bound(result);
}

}  // namespace attnsim
