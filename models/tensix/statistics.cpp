#include "models/tensix/statistics.h"

#include <algorithm>

namespace attnsim::tensix {
namespace {

template <std::size_t kSize>
void subtract_each(std::array<Cycle, kSize>& later, const std::array<Cycle, kSize>& earlier) {
  std::ranges::transform(later, earlier, later.begin(), std::minus<>());
}

void subtract_core(CoreStatistics& later, const CoreStatistics& earlier) {
  for (const ProcessorStatistics& before : earlier.processors) {
    ProcessorStatistics& now = *std::ranges::find(later.processors, before.unit, &ProcessorStatistics::unit);
    subtract_each(now.cycles, before.cycles);
    now.input_wait -= before.input_wait;
  }
  subtract_each(later.engine_busy, earlier.engine_busy);
  for (const auto unit : {&MathCounters::matrix, &MathCounters::vector, &MathCounters::either})
    later.math.*unit -= earlier.math.*unit;
}

}  // namespace

void Statistics::subtract(const Statistics& earlier) {
  transfers -= earlier.transfers;
  for (const CoreStatistics& before : earlier.cores)
    subtract_core(*std::ranges::find(cores, before.core, &CoreStatistics::core), before);
  for (std::size_t bank = 0; bank < earlier.banks.size(); ++bank) {
    banks[bank].read_bytes -= earlier.banks[bank].read_bytes;
    banks[bank].write_bytes -= earlier.banks[bank].write_bytes;
    banks[bank].busy -= earlier.banks[bank].busy;
    for (std::size_t window = 0; window < earlier.banks[bank].busy_by_window.size(); ++window)
      banks[bank].busy_by_window[window] -= earlier.banks[bank].busy_by_window[window];
  }
  for (std::size_t noc = 0; noc < links.size(); ++noc) {
    // Both lists of links are in the same order, and the later list has every link of the earlier.
    auto link = links[noc].begin();
    for (const LinkLoad& before : earlier.links[noc]) {
      while (link->from != before.from || link->port != before.port) ++link;
      link->flits -= before.flits;
    }
  }
}

}  // namespace attnsim::tensix
