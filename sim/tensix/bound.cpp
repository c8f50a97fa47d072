// What limits a Tensix run.
#include <fmt/core.h>

#include <algorithm>

#include "models/tensix/dram/dram_channel.h"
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
/// Traffic crowds one bank after another if the busiest bank of each window is this much busier than any fixed one.
constexpr double kMovingCrowd = 1.3;
/// If the average core works for less of the run than this, sharing the work out would gain much.
constexpr double kBalanced = 0.6;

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

/// How busy the DRAM banks were, as shares of the run's time.
struct BankUse {
  std::ptrdiff_t busiest_bank = 0;
  double busiest = 0;
  double average = 0;
  double busiest_of_the_moment = 0;  ///< Takes the busiest bank of each window.
  double saturated = 0;              ///< The windows in which that bank hardly pauses.
};

BankUse bank_use(const Result& result) {
  constexpr auto kWindow = static_cast<double>(tensix::DramChannel::kWindowCycles);
  const std::vector<tensix::BankStatistics>& banks = TensixProfile::of(result).statistics.banks;
  const auto busiest = std::ranges::max_element(banks, {}, &tensix::BankStatistics::busy);
  BankUse use = {.busiest_bank = busiest - banks.begin(), .busiest = result.share(busiest->busy)};
  std::vector<float> peaks;
  for (const tensix::BankStatistics& bank : banks) {
    use.average += result.share(bank.busy) / static_cast<double>(banks.size());
    peaks.resize(std::max(peaks.size(), bank.busy_by_window.size()));
    for (std::size_t window = 0; window < bank.busy_by_window.size(); ++window)
      peaks[window] = std::max(peaks[window], bank.busy_by_window[window]);
  }
  for (const double peak : peaks) {
    const double share = result.share(static_cast<Cycle>(std::min(peak, kWindow)));
    use.busiest_of_the_moment += share;
    if (peak > kExhausted * kWindow) use.saturated += share;
  }
  return use;
}

std::optional<Bound> bandwidth_bound(const Result& result, const BankUse& banks) {
  const std::vector<BusyLink> links = busiest_links(result, 1);
  const double link_use = links.empty() ? 0 : links.front().utilisation;
  const double steady_use = std::max(banks.busiest, link_use);
  if (banks.busiest_of_the_moment > std::max(kSaturated, kMovingCrowd * steady_use)) {
    return Bound{"dram",
                 fmt::format("reads and writes crowd one bank after another: the busiest bank of the moment works "
                             "{:.0f}% of the time, the average bank {:.0f}%; spread them over the banks",
                             100 * banks.busiest_of_the_moment, 100 * banks.average)};
  }
  if (steady_use < kSaturated) return std::nullopt;
  if (link_use > banks.busiest && banks.busiest < kExhausted) {
    return Bound{"noc", fmt::format("{} is busy {:.0f}% of the time, the busiest DRAM bank {:.0f}%", links.front().name,
                                    100 * link_use, 100 * banks.busiest)};
  }
  return Bound{"dram",
               fmt::format("bank {} is busy {:.0f}% of the time, the average bank {:.0f}%, the busiest link {:.0f}%",
                           banks.busiest_bank, 100 * banks.busiest, 100 * banks.average, 100 * link_use)};
}

Bound processor_bound(const Result& result, const BankUse& banks) {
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
  const std::string waiting = fmt::format("{} waits at NoC barriers {:.0f}% of the time", name, 100 * noc);
  if (banks.saturated > noc / 2) {
    return {"dram",
            fmt::format("{}, in bursts that saturate a bank for {:.0f}% of it", waiting, 100 * banks.saturated)};
  }
  return {"latency", fmt::format("{} while the busiest bank works {:.0f}%; move more with each barrier", waiting,
                                 100 * banks.busiest)};
}

/// The cycle at which each core that ran a kernel finished. A stage's statistics also list the cores of earlier stages.
std::vector<Cycle> core_ends(const Result& result) {
  const auto ran = [](const ProcessorStatistics& processor) { return std::ranges::max(processor.cycles) > 0; };
  std::vector<Cycle> ends;
  for (const tensix::CoreStatistics& core : TensixProfile::of(result).statistics.cores) {
    if (std::ranges::any_of(core.processors, ran)) ends.push_back(core.end);
  }
  return ends;
}

/// The slowest core's bound, amended by how evenly the work is spread over the chip.
Bound with_spread(Bound bound, const Result& result, std::uint32_t chip_cores) {
  const std::vector<Cycle> ends = core_ends(result);
  double done_after = 1;
  for (const Cycle end : ends)
    done_after -= result.share(TensixProfile::of(result).slowest_core().end - end) / static_cast<double>(ends.size());
  if (done_after < kBalanced) {
    bound = {"imbalance",
             fmt::format("the average core is done after {:.0f}% of the time, and then idle; on the slowest, {}",
                         100 * done_after, bound.reason)};
  }
  if (ends.size() * 4 <= chip_cores * std::size_t{3})
    bound.reason += fmt::format("; only {} of {} cores have work", ends.size(), chip_cores);
  return bound;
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

Bound find_bound(const Result& result, std::uint32_t chip_cores) {
  if (auto bound = compute_bound(result)) return with_spread(*bound, result, chip_cores);
  const BankUse banks = bank_use(result);
  if (auto bound = bandwidth_bound(result, banks)) return *bound;
  return with_spread(processor_bound(result, banks), result, chip_cores);
}

}  // namespace attnsim
