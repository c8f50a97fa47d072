// The time that HBM takes. Runs of lines go round the channels, each round from a hashed start. A channel serves them
// in order, unless a model outside the chip times it.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <vector>

#include "models/common/numbers/random.h"
#include "models/gpu/spec.h"
#include "traces/events/event.h"

namespace attnsim::gpu {

/// The number of bits that are set in a line's mask of four sectors.
constexpr std::uint32_t sector_count(std::uint32_t sectors) { return (0x4332322132212110ULL >> (4 * sectors)) & 7U; }

struct ChannelLoad {
  std::uint64_t read_bytes = 0;
  std::uint64_t write_bytes = 0;
};

struct HbmChannel {
  ChannelLoad load;
  double free_at = 0;
  /// If set, this times each access in place of the built-in model, and returns when the access ends.
  std::function<Cycle(Cycle start, std::uint64_t address, std::uint32_t bytes, bool is_write)> external;
  /// The shortest times that `external` has given for a read and for a write.
  std::array<Cycle, 2> least_delay = {std::numeric_limits<Cycle>::max(), std::numeric_limits<Cycle>::max()};
};

class Hbm {
 public:
  struct Service {
    double start;    ///< When the channel starts on the access.
    double latency;  ///< What a read then takes, beyond L2's latency.
  };

  /// The channels must outlive this object.
  Hbm(const DramSpec& spec, std::vector<HbmChannel*> channels);

  /// These two move the sectors of a line that the mask names. Calls must come in the order of `now`.
  Service read(std::uint64_t line, std::uint32_t sectors, Cycle now) {
    HbmChannel& channel = channel_of(line);
    const std::uint32_t bytes = sector_count(sectors) * kSectorBytes;
    channel.load.read_bytes += bytes;
    if (channel.external) [[unlikely]]
      return serve_externally(channel, line, sectors, now, false);
    // The latency differs from line to line, with the distance and the state of the bank.
    return {occupy(channel, now, bytes * read_cycles_per_byte_), latencies_[(line * 0xD6E8FEB86659FD93ULL) >> 56]};
  }
  /// Returns when the channel starts on the write.
  double write(std::uint64_t line, std::uint32_t sectors, Cycle now);

  std::vector<ChannelLoad> channels() const;

 private:
  HbmChannel& channel_of(std::uint64_t line) const {
    const auto run = static_cast<std::uint32_t>(line >> interleave_shift_);
    const auto count = static_cast<std::uint32_t>(channels_.size());
    const std::uint64_t channel = run % count + (((mix(run / count) >> 32) * count) >> 32);
    return *channels_[channel < count ? channel : channel - count];
  }
  /// Takes the channel for `cycles`, and returns when that starts.
  static double occupy(HbmChannel& channel, Cycle now, double cycles) {
    const double start = std::max(static_cast<double>(now), channel.free_at);
    channel.free_at = start + cycles;
    return start;
  }
  Service serve_externally(HbmChannel& channel, std::uint64_t line, std::uint32_t sectors, Cycle now,
                           bool is_write) const;

  std::vector<HbmChannel*> channels_;
  int interleave_shift_;
  double read_cycles_per_byte_;
  double write_cycles_per_byte_;
  std::array<double, 256> latencies_{};
};

}  // namespace attnsim::gpu
