// Lets the Tensix datapath put off its reads and writes of a memory until something else touches the same bytes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace attnsim {

/// A queue of reads and writes whose simulated time has come, but which have not been carried out yet.
class Backlog {
 public:
  virtual ~Backlog() = default;
  /// Carries out all the queued accesses. It must clear its Claims before it touches the memory.
  virtual void catch_up() = 0;
};

/// The parts of one memory that a backlog will touch. They are kept coarsely, so a range may seem claimed that is not.
class Claims {
 public:
  void add(std::uint64_t address, std::uint64_t size, Backlog& backlog) {
    backlog_ = &backlog;
    for (std::uint64_t zone = address / kZoneBytes; zone * kZoneBytes < end_of(address, size); ++zone)
      zones_[zone / 64 % kWords] |= std::uint64_t{1} << zone % 64;
  }
  void clear() { *this = {}; }

  bool touch(std::uint64_t address, std::uint64_t size) const {
    if (backlog_ == nullptr) return false;
    for (std::uint64_t zone = address / kZoneBytes; zone * kZoneBytes < end_of(address, size); ++zone) {
      if (((zones_[zone / 64 % kWords] >> zone % 64) & 1U) != 0) return true;
    }
    return false;
  }

  /// Lets the backlog catch up if it has claimed any of the range. Call this before any other access to the range.
  void settle(std::uint64_t address, std::uint64_t size) const {
    if (touch(address, size)) [[unlikely]]
      backlog_->catch_up();
  }

 private:
  static constexpr std::uint64_t kZoneBytes = 2048;
  static constexpr std::uint64_t kWords = 16;

  /// The end of a range, cut to 2 MiB. Zones 2 MiB apart share a bit, so a range of that length already covers every
  /// bit.
  static std::uint64_t end_of(std::uint64_t address, std::uint64_t size) {
    return address + std::min(size, kWords * 64 * kZoneBytes);
  }

  std::array<std::uint64_t, kWords> zones_{};
  Backlog* backlog_ = nullptr;
};

}  // namespace attnsim
