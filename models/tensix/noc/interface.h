// One processor's end of one NoC: its command slots and the counters that barriers compare.
#pragma once

#include "models/tensix/memory/chip_memory.h"
#include "models/tensix/memory/lanes.h"

namespace attnsim::tensix {

class alignas(64) NocInterface {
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

  /// With a tag, only the transfers that carry it.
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

  // A reply is on its way, and then is about to be counted.
  void warm_up() const { prefetch_for_later(this); }
  void warm_up_owner() const { prefetch_for_later(&owner_, 3 * kHostLineBytes); }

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
struct alignas(64) Transfer {
  // What its packets need comes first, to share a cache line.
  trace::TransferKind kind = trace::TransferKind::kRead;
  NocInterface::Slot slot = NocInterface::kReadSlot;
  bool posted = false;
  bool linked = false;
  std::uint32_t tag = 0;
  Origin origin;
  NocInterface* interface = nullptr;
  std::uint64_t remote_address = 0;
  std::uint32_t local_address = 0;
  std::uint32_t bytes = 0;
  std::uint32_t issued_bytes = 0;
  std::uint32_t unfinished = 0;  ///< Packets, times receivers.
  std::uint32_t holders = 0;     ///< Its issuer and its pieces.
  Endpoint local;

  Endpoint remote;  ///< For a multicast, only its node: the rectangle's first corner.
  std::uint32_t channel = 0;
  std::uint64_t id = 0;
  std::optional<std::uint32_t> immediate;  ///< An atomic's increment, or an inline write's value.
  std::uint32_t declared_receivers = 1;
  Node last_corner;                 ///< Multicast.
  std::vector<Endpoint> receivers;  ///< Multicast.
  Publications::Ref publication;

  std::uint32_t sent_barrier() const { return posted ? ATTNSIM_POSTED_SENT : ATTNSIM_WRITES_SENT; }
};

/// The part of a transfer that one packet carries.
struct Piece {
  Transfer* transfer = nullptr;
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

}  // namespace attnsim::tensix
