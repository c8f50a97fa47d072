#include "sim/result/result.h"

namespace attnsim {

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 5> kNames = {"ok", "stopped", "mismatch", "fault", "deadlock"};
  return kNames.at(static_cast<std::size_t>(status));
}

tensix::BankStatistics Result::dram_total() const {
  tensix::BankStatistics total;
  for (const tensix::BankStatistics& bank : statistics.banks) {
    total.read_bytes += bank.read_bytes;
    total.write_bytes += bank.write_bytes;
    total.busy += bank.busy;
  }
  return total;
}

double Result::dram_utilisation() const {
  const tensix::BankStatistics total = dram_total();
  return share(total.read_bytes + total.write_bytes) / dram_peak_bytes_per_cycle;
}

const tensix::CoreStatistics& Result::slowest_core() const {
  return *std::ranges::max_element(statistics.cores, {}, &tensix::CoreStatistics::end);
}

}  // namespace attnsim
