// One processor's end of one NoC: its command slots and the counters that barriers compare.
#pragma once

#include "models/tensix/memory/chip_memory.h"
#include "models/tensix/memory/lanes.h"

namespace attnsim::tensix {

class NocInterface {
 public:
  enum Slot : std::uint8_t { kReadSlot, kWriteSlot, kSmallWriteSlot, kAtomicSlot };
  struct Counter {
    std::uint32_t expected = 0;  ///< Software's tally.
    std::uint32_t counted = 0;   ///< Hardware's count.
  };

  explicit NocInterface(Sleeper& owner) : owner_(owner) {}

  bool is_free(Slot slot) const { return !busy_[slot]; }
  void take(Slot slot) { busy_[slot] = true; }
  void free(Slot slot) {
    busy_[slot] = false;
    owner_.poke();
  }

  /// The counter of a barrier. With a tag, it counts only the transfers that carry that tag.
  const Counter& counter(std::uint32_t barrier, std::optional<std::uint32_t> tag) const {
    return counters_[barrier][tag ? 1 + *tag : 0];
  }
  void expect(std::uint32_t barrier, std::uint32_t tag, std::uint32_t count) {
    counters_[barrier][0].expected += count;
    counters_[barrier][1 + tag].expected += count;
  }
  void count(std::uint32_t barrier, std::uint32_t tag) {
    ++counters_[barrier][0].counted;
    ++counters_[barrier][1 + tag].counted;
    owner_.poke();
  }

 private:
  Sleeper& owner_;
  std::array<bool, 4> busy_{};
  std::array<std::array<Counter, 1 + kTags>, kBarrierKinds> counters_{};
};

/// A memory, and the node at which a transfer reaches it.
struct Endpoint {
  Node node;
  MemoryId memory = 0;
};

/// One call of the data-movement API. It travels as one or more packets.
struct Transfer {
  // What it is, and who issued it.
  std::uint64_t id = 0;
  trace::TransferKind kind = trace::TransferKind::kRead;
  NocInterface::Slot slot = NocInterface::kReadSlot;
  bool posted = false;
  bool linked = false;
  std::uint32_t tag = 0;
  std::uint32_t channel = 0;
  Origin origin;
  NocInterface* interface = nullptr;

  // What it moves, and between which ends.
  std::uint32_t bytes = 0;
  std::uint32_t local_address = 0;
  std::uint64_t remote_address = 0;
  Endpoint local;
  Endpoint remote;                         ///< For a multicast, the rectangle's first corner.
  std::optional<std::uint32_t> immediate;  ///< An atomic's increment, or an inline write's value.
  Publications::Ref publication;

  // Its progress.
  std::uint32_t issued_bytes = 0;
  std::uint32_t unfinished = 0;  ///< Packets on their way, counted once for each receiver.
  std::uint32_t holders = 0;     ///< Its issuer and its pieces. It is recycled when none is left.

  // For a multicast only.
  std::uint32_t declared_receivers = 1;
  Node last_corner;
  std::vector<Endpoint> receivers;

  std::uint32_t sent_barrier() const { return posted ? ATTNSIM_POSTED_SENT : ATTNSIM_WRITES_SENT; }
};

/// The part of a transfer that one packet carries.
struct Piece {
  Transfer* transfer = nullptr;
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

}  // namespace attnsim::tensix
