// The time that HBM takes. Lines are spread over the channels by a hash, and each channel serves them in order.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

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
        read_cycles_per_byte_(spec.channels / (spec.peak_bytes_per_cycle * spec.efficiency)),
        write_cycles_per_byte_(spec.channels / (spec.peak_bytes_per_cycle * spec.write_efficiency)) {
    // Whole cycles, so that the last bit of the host's logarithm does not matter.
    for (std::size_t i = 0; i < latencies_.size(); ++i) {
      const double tail = -std::log((static_cast<double>(i) + 0.5) / static_cast<double>(latencies_.size()));
      latencies_[i] = std::round(std::max(0.0, spec.latency + spec.latency_spread * (tail - 1)));
    }
  }

  /// When the channel starts on it. Calls come in the order of `now`.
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
  /// Beyond L2's. It differs from line to line, with the distance and the state of the bank.
  double latency(std::uint64_t line) const { return latencies_[(line * 0xD6E8FEB86659FD93ULL) >> 56]; }

  const std::vector<ChannelLoad>& channels() const { return channels_; }

 private:
  ChannelLoad& channel_of(std::uint64_t line) {
    return channels_[(((line * 0x9E3779B97F4A7C15ULL) >> 32) * channels_.size()) >> 32];
  }

  std::vector<ChannelLoad> channels_;
  double read_cycles_per_byte_;
  double write_cycles_per_byte_;
  std::array<double, 256> latencies_{};
};

}  // namespace attnsim::gpu
