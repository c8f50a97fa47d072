#include "models/gpu/memory/hbm.h"

#include <bit>
#include <cmath>
#include <utility>

namespace attnsim::gpu {

Hbm::Hbm(const DramSpec& spec, std::vector<HbmChannel*> channels)
    : channels_(std::move(channels)),
      interleave_shift_(std::bit_width(spec.interleave_bytes / kLineBytes) - 1),
      read_cycles_per_byte_(spec.channels / (spec.peak_bytes_per_cycle * spec.efficiency)),
      write_cycles_per_byte_(spec.channels / (spec.peak_bytes_per_cycle * spec.write_efficiency)) {
  // Whole cycles, so that the last bit of the host's logarithm does not matter.
  for (std::size_t i = 0; i < latencies_.size(); ++i) {
    const double tail = -std::log((static_cast<double>(i) + 0.5) / static_cast<double>(latencies_.size()));
    latencies_[i] = std::round(std::max(0.0, spec.latency + spec.latency_spread * (tail - 1)));
  }
}

double Hbm::write(std::uint64_t line, std::uint32_t sectors, Cycle now) {
  HbmChannel& channel = channel_of(line);
  const std::uint32_t bytes = sector_count(sectors) * kSectorBytes;
  channel.load.write_bytes += bytes;
  if (channel.external) return serve_externally(channel, line, sectors, now, true).start;
  return occupy(channel, now, bytes * write_cycles_per_byte_);
}

/// An outside model says only when an access ends. Its shortest time so far is taken as its latency, and the rest as
/// queueing, which overlaps with the request's own way through the SM's port and L2.
Hbm::Service Hbm::serve_externally(HbmChannel& channel, std::uint64_t line, std::uint32_t sectors, Cycle now,
                                   bool is_write) const {
  const std::uint64_t round = (line >> interleave_shift_) / channels_.size();
  const std::uint64_t line_in_channel = (round << interleave_shift_) + line % (std::uint64_t{1} << interleave_shift_);
  const std::uint32_t first = std::countr_zero(sectors);
  const std::uint32_t span = std::bit_width(sectors) - first;
  const Cycle end =
      channel.external(now, line_in_channel * kLineBytes + first * kSectorBytes, span * kSectorBytes, is_write);
  Cycle& latency = channel.least_delay.at(is_write ? 1 : 0);
  latency = std::min(latency, end - now);
  return {static_cast<double>(end - latency), static_cast<double>(latency)};
}

std::vector<ChannelLoad> Hbm::channels() const {
  std::vector<ChannelLoad> loads(channels_.size());
  std::ranges::transform(channels_, loads.begin(), &HbmChannel::load);
  return loads;
}

}  // namespace attnsim::gpu
