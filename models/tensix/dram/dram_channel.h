// The timing of one DRAM bank. Reads and writes from both NoCs take turns in order of arrival.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "models/tensix/dram/external_dram.h"
#include "models/tensix/spec.h"

namespace attnsim::tensix {

class DramChannel {
 public:
  struct Service {
    Cycle first_data;
    Cycle last_data;
  };

  /// Long enough for several of the largest requests, so that a full window means a queue.
  static constexpr Cycle kWindowCycles = 2048;

  explicit DramChannel(const DramSpec& spec) : spec_(spec) {}

  /// When the data of a request that arrives now is ready to be sent.
  Service read(Cycle now, Bytes bytes, std::uint64_t address) {
    read_bytes_ += bytes;
    const Service turn = take_turn(now, bytes, address, spec_.read_interval_cycles);
    return {turn.first_data + spec_.read_latency_cycles, turn.last_data + spec_.read_latency_cycles};
  }

  /// When the bank takes the data. It may be acknowledged `write_latency_cycles` after that.
  Service write(Cycle now, Bytes bytes, std::uint64_t address) {
    write_bytes_ += bytes;
    const bool is_partial = bytes < spec_.whole_write_bytes;
    return take_turn(now, bytes, address,
                     is_partial ? spec_.partial_write_interval_cycles : spec_.write_interval_cycles);
  }

  /// From now on `external` gives the timing, and accesses are made by `access_externally`.
  void hand_over_to(ExternalDram& external) { external_ = &external; }
  bool is_external() const { return external_ != nullptr; }
  void access_externally(Cycle start, std::uint32_t bytes, std::uint64_t address, bool is_write, Wakeable& done) {
    (is_write ? write_bytes_ : read_bytes_) += bytes;
    external_->access(start, address, bytes, is_write, done);
  }

  Bytes read_bytes() const { return read_bytes_; }
  Bytes write_bytes() const { return write_bytes_; }
  Cycle busy_cycles() const { return static_cast<Cycle>(busy_); }
  /// The busy cycles of the requests that began in each window of the run.
  const std::vector<float>& busy_by_window() const { return busy_by_window_; }

 private:
  Service take_turn(Cycle now, Bytes bytes, std::uint64_t address, double interval) {
    const bool changes_row = std::exchange(open_row_, address / spec_.row_bytes) != address / spec_.row_bytes;
    const double start = std::max(free_at_, static_cast<double>(now));
    const double streaming = bytes / spec_.bytes_per_cycle;
    const double held =
        std::max(streaming + spec_.request_overhead_cycles, interval) + (changes_row ? spec_.row_change_cycles : 0);
    free_at_ = start + held;
    busy_ += held;
    busy_by_window_.resize(static_cast<Cycle>(start) / kWindowCycles + 1);
    busy_by_window_.back() += static_cast<float>(held);
    return {whole_above(start), whole_above(start + streaming)};
  }

  const DramSpec& spec_;
  ExternalDram* external_ = nullptr;
  double free_at_ = 0;
  double busy_ = 0;
  std::vector<float> busy_by_window_;
  std::uint64_t open_row_ = 0;
  Bytes read_bytes_ = 0;
  Bytes write_bytes_ = 0;
};

}  // namespace attnsim::tensix
