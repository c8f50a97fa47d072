// The time that global memory takes: address translation, then a sectored write-back L2 that all SMs share, then HBM.
#pragma once

#include "models/gpu/memory/hbm.h"
#include "models/gpu/memory/rows.h"
#include "traces/events/event.h"

namespace attnsim::gpu {

/// One instruction's worth of traffic from an SM.
struct MemoryRequest {
  bool is_write = false;
  std::uint64_t base = 0;  ///< The address of the rows' buffer.
  Rows rows;
  Cycle now = 0;
  double port_time = 0;  ///< When the SM's port is free. L2 moves it to when the port has finished this request.
  double port_cycles_per_byte = 0;
  double port_cycles_per_row = 0;  ///< The least that a row takes.
  double least_sectors = 0;        ///< What the smallest request costs a slice of L2.
  std::uint32_t sharers = 1;       ///< The SMs that one reply serves.
  double done = 0;                 ///< The reply: when the last line is in the SM, or the last write in L2.
};

class L2Port {
 public:
  virtual ~L2Port() = default;
  virtual void transport(MemoryRequest& request) = 0;
};

struct L2Load {
  std::uint64_t read_sectors = 0;
  std::uint64_t missed_sectors = 0;
  double busy = 0;
};

/// The cache starts empty. Requests must come in the order of their `now`.
class L2Cache final : public L2Port {
 public:
  L2Cache(const ChipSpec& spec, std::uint64_t address_space, std::vector<HbmChannel*> channels);

  /// Before the first request, fills the cache with the lines of earlier work that read and wrote so many bytes of
  /// other buffers. Clean and dirty lines are evenly mixed.
  void inherit(Bytes read_bytes, Bytes written_bytes);
  void transport(MemoryRequest& request) override;

  const L2Load& load() const { return load_; }
  const Hbm& hbm() const { return hbm_; }
  /// The bytes that are written and not yet in HBM.
  std::uint64_t dirty_bytes() const;
  std::uint64_t inherited_dirty_bytes() const { return inherited_dirty_bytes_; }

 private:
  struct Line {
    std::uint32_t tag : 24;  ///< 0 if the way is empty.
    std::uint32_t valid : 4;
    std::uint32_t dirty : 4;
    std::uint32_t filled_at;  ///< The low bits of the cycle in which its data arrives from HBM.
  };
  /// The most recently used way comes first.
  struct alignas(64) Set {
    std::array<Line, 8> ways;
  };

  /// Returns the line's way, evicting another line if need be. If that one is dirty, `time` is put off until HBM takes
  /// it.
  Line& find(std::uint32_t line, Cycle now, double& time);
  double read_line(std::uint32_t line, std::uint32_t sectors, Cycle now, double time);
  double write_line(std::uint32_t line, std::uint32_t sectors, Cycle now, double time);
  /// The tags are too many for the host's nearer caches, so `transport` fetches those of the coming rows early.
  void prefetch_tags(std::uint64_t address) const;
  double translated_at(std::uint64_t address, double now);

  L2Spec spec_;
  Hbm hbm_;
  std::vector<Set> sets_;
  std::vector<double> walked_at_;  ///< When each page's walk ends; negative until the page is touched.
  double free_at_ = 0;
  double writes_done_at_ = 0;
  std::uint64_t inherited_dirty_bytes_ = 0;
  L2Load load_;
};

}  // namespace attnsim::gpu
