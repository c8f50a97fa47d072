#include "sim/result/result.h"

#include <algorithm>
#include <array>

namespace attnsim {

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 5> kNames = {"ok", "stopped", "mismatch", "fault", "deadlock"};
  return kNames.at(static_cast<std::size_t>(status));
}

double Result::dram_utilisation() const {
  const Bytes moved = traffic.dram_read_bytes + traffic.dram_write_bytes - traffic.unflushed_bytes;
  return cycles == 0 ? 0 : static_cast<double>(moved) / static_cast<double>(cycles) / dram_peak_bytes_per_cycle;
}

void Result::settle_status(Ending ending) {
  if (ending == Ending::kHung) {
    status = Status::kDeadlock;
  } else if (std::ranges::count(findings, trace::Severity::kError, &trace::Finding::severity) != 0) {
    status = Status::kFault;
  } else if (check && !check->passed) {
    status = Status::kMismatch;
  } else {
    status = ending == Ending::kStopped ? Status::kStopped : Status::kOk;
  }
}

}  // namespace attnsim
