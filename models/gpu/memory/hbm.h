// The time that HBM takes. Runs of lines go round the channels, each round from a hashed start. A channel serves them
// in order.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "models/common/numbers/random.h"
#include "models/gpu/spec.h"

namespace attnsim::gpu {

struct ChannelLoad {
  std::uint64_t read_bytes = 0;
  std::uint64_t write_bytes = 0;
  double free_at = 0;
};

class Hbm {
 public:
  explicit Hbm(const DramSpec& spec)
      : channels_(spec.channels),
        interleave_shift_(std::bit_width(spec.interleave_bytes / kLineBytes) - 1),
        read_cycles_per_byte_(spec.channels / (spec.peak_bytes_per_cycle * spec.efficiency)),
        write_cycles_per_byte_(spec.channels / (spec.peak_bytes_per_cycle * spec.write_efficiency)) {
    // Whole cycles, so that the last bit of the host's logarithm does not matter.
    for (std::size_t i = 0; i < latencies_.size(); ++i) {
      const double tail = -std::log((static_cast<double>(i) + 0.5) / static_cast<double>(latencies_.size()));
      latencies_[i] = std::round(std::max(0.0, spec.latency + spec.latency_spread * (tail - 1)));
    }
  }

  /// These two return when the channel starts on the access. Calls must come in the order of `now`.
  double read(std::uint64_t line, std::uint32_t bytes, double now) {
    ChannelLoad& channel = channel_of(line);
    const double start = std::max(now, channel.free_at);
    channel.free_at = start + bytes * read_cycles_per_byte_;
    channel.read_bytes += bytes;
    return start;
  }
  double write(std::uint64_t line, std::uint32_t bytes, double now) {
    ChannelLoad& channel = channel_of(line);
    const double start = std::max(now, channel.free_at);
    channel.free_at = start + bytes * write_cycles_per_byte_;
    channel.write_bytes += bytes;
    return start;
  }
  /// What a read takes beyond L2's latency. It differs from line to line, with the distance and the state of the bank.
  double latency(std::uint64_t line) const { return latencies_[(line * 0xD6E8FEB86659FD93ULL) >> 56]; }

  const std::vector<ChannelLoad>& channels() const { return channels_; }

 private:
  ChannelLoad& channel_of(std::uint64_t line) {
    const auto run = static_cast<std::uint32_t>(line >> interleave_shift_);
    const auto count = static_cast<std::uint32_t>(channels_.size());
    const std::uint64_t channel = run % count + (((mix(run / count) >> 32) * count) >> 32);
    return channels_[channel < count ? channel : channel - count];
  }

  std::vector<ChannelLoad> channels_;
  int interleave_shift_;
  double read_cycles_per_byte_;
  double write_cycles_per_byte_;
  std::array<double, 256> latencies_{};
};

}  // namespace attnsim::gpu
