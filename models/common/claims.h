// Lets work on a memory be put off for as long as nobody could tell.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace attnsim {

/// Reads and writes that are due, in order, but not yet made.
class Backlog {
 public:
  virtual ~Backlog() = default;
  /// Must drop its claims first.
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

  /// To be called before anything else touches the range.
  void settle(std::uint64_t address, std::uint64_t size) const {
    if (touch(address, size)) [[unlikely]]
      backlog_->catch_up();
  }

 private:
  static constexpr std::uint64_t kZoneBytes = 2048;
  static constexpr std::uint64_t kWords = 16;

  /// Zones share bits, so one lap of them says all there is to say of a longer range, such as a faulty kernel's.
  static std::uint64_t end_of(std::uint64_t address, std::uint64_t size) {
    return address + std::min(size, kWords * 64 * kZoneBytes);
  }

  std::array<std::uint64_t, kWords> zones_{};
  Backlog* backlog_ = nullptr;  ///< Last, so that it shares a cache line with what follows the claims.
};

}  // namespace attnsim
