// An SM's way to global memory: its read port, its write port, and the L1 that table look-ups go through.
#pragma once

#include "models/gpu/world.h"

namespace attnsim::gpu {

enum class Path : std::uint8_t { kRead, kTma, kWrite };

/// Works out when accesses end, in cycles of the chip. The callers move the bytes.
class MemoryPath {
 public:
  MemoryPath(World& world, std::uint32_t sm, const SmClock& clock, L2Port& l2)
      : world_(world), sm_(sm), clock_(clock), l2_(l2), l1_(world.spec.sm.l1_bytes / kSectorBytes) {}

  /// Starts a transfer that the trace shows, and returns when it is complete. One reply from L2 serves `sharers` SMs.
  double transfer(Path path, const Rows& rows, Origin origin, std::uint32_t sharers = 1);
  /// Returns the time at which the atomic's reply is back.
  double atomic(const Rows& word) { return request(Path::kWrite, word, 1); }
  /// Returns the time at which a word that is loaded through L1 is in a register.
  double load_cached(Global word);
  /// When the write port will have sent every store so far.
  double write_port_free_at() const { return write_free_at_; }

 private:
  struct CachedSector {
    std::uint64_t sector = UINT64_MAX;
    double ready = 0;
  };

  double request(Path path, const Rows& rows, std::uint32_t sharers);

  World& world_;
  std::uint32_t sm_;
  const SmClock& clock_;
  L2Port& l2_;
  double read_free_at_ = 0;
  double write_free_at_ = 0;
  std::vector<CachedSector> l1_;
};

/// Raises a finding if the rows leave their buffer, or do not start and end on multiples of `alignment`. Returns the
/// rows, with a count of 0 if they leave the buffer.
Rows checked_rows(World& world, Rows rows, Bytes alignment, Origin origin);

}  // namespace attnsim::gpu
